"""Sorting footage by the scene that it shows, since each scene has its own usual motion."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dynkern.timeline.blocks import Block
from dynkern.timeline.footage import Footage
from dynkern.timeline.views import Outline

TAKE_OUTLINES, SCENE_OUTLINES = 5, 40  # the most kept; they span the changes of light and weather
MOST_SCENES = 20  # that a take is compared with


@dataclass(eq=False)
class Take:
    """A stretch of one file with no cut, knock or gap in it."""

    footage: Footage
    blocks: list[Block]

    @property
    def steps(self) -> range:
        return range(self.blocks[0].steps.start, self.blocks[-1].steps.stop)

    def outlines(self) -> list[Outline]:
        spread = self.blocks[:: len(self.blocks) // TAKE_OUTLINES + 1]
        return [block.outline() for block in spread]


@dataclass(eq=False)
class Scene:
    takes: list[Take] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)

    @property
    def steps(self) -> int:
        return sum(len(take.steps) for take in self.takes)

    @property
    def distinct(self) -> bool:
        return all(outline.distinct for outline in self.outlines)

    def matches(self, other: "Scene") -> bool:
        return any(mine.matches(its) for mine in self.outlines for its in other.outlines)

    def absorb(self, other: "Scene") -> None:
        self.takes += other.takes
        for outline in other.outlines:
            if len(self.outlines) < SCENE_OUTLINES and not any(map(outline.repeats, self.outlines)):
                self.outlines.append(outline)


def find_scenes(files: Sequence[Footage]) -> list[Scene]:
    """The first is the camera's own: the one with the most normal footage.

    Two views that differ much, as by day and night, are one scene if a third is like both.
    """
    scenes: list[Scene] = []
    takes = [take for file in files for take in _takes(file)]
    for take in sorted(takes, key=lambda take: -len(take.steps)):
        new = Scene([take], take.outlines())
        home, *others = [scene for scene in scenes[:MOST_SCENES] if scene.matches(new)] + [new]
        for other in others:
            home.absorb(other)
        scenes = [scene for scene in scenes if scene not in others] + [new] * (home is new)
    return sorted(scenes, key=lambda s: -sum(len(t.steps) for t in s.takes if t.footage.normal))


def _takes(file: Footage) -> list[Take]:
    takes: list[Take] = []
    for block in file.blocks:
        if not takes or takes[-1].steps.stop != block.steps.start:
            takes.append(Take(file, []))
        takes[-1].blocks.append(block)
    return takes
