"""Sorting footage by the scene that it shows, since each scene has a usual of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.measure.blocks import StepBlock
from dynkern.timeline.measure.views import Outline

TAKE_OUTLINES, SCENE_OUTLINES = 5, 40  # the most kept; they span the changes of light and weather
MAX_SCENES = 20  # that a take is compared with


@dataclass(eq=False)
class Take:
    """Consecutive steps of one file, with no cut, knock or gap in them."""

    file: CameraFile
    blocks: list[StepBlock]

    @property
    def steps(self) -> range:
        return range(self.blocks[0].steps.start, self.blocks[-1].steps.stop)

    def outlines(self) -> list[Outline]:
        spread = self.blocks[:: len(self.blocks) // TAKE_OUTLINES + 1]
        return [block.outline() for block in spread]


@dataclass(eq=False)
class Scene:
    takes: list[Take] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)  # takes are shifted to fit the first

    @property
    def distinct(self) -> bool:
        return all(outline.distinct for outline in self.outlines)

    @property
    def is_blank(self) -> bool:
        return all(outline.is_blank for outline in self.outlines)

    def matches(self, other: "Scene") -> bool:
        return any(mine.matches(its) for mine in self.outlines for its in other.outlines)

    def absorb(self, other: "Scene") -> None:
        """A new look of the scene replaces the oldest but the first, as the seasons pass."""
        self.takes += other.takes
        for outline in other.outlines:
            if not any(map(outline.repeats, self.outlines)):
                self.outlines.append(outline)
        del self.outlines[1 : 1 + max(len(self.outlines) - SCENE_OUTLINES, 0)]


def find_scenes(files: Sequence[CameraFile], known: Sequence[Outline] = ()) -> list[Scene]:
    """The first is the camera's own: the `known` one, or else that with most of the normal footage.

    Two views that differ much, as by day and night, are one scene if a third is like both.
    """
    scenes = [Scene([], list(known))] if known else []
    takes = [take for file in files for take in _takes(file)]
    for take in sorted(takes, key=lambda take: -len(take.steps)):
        new = Scene([take], take.outlines())
        alike = [scene for scene in scenes[:MAX_SCENES] if scene.matches(new)]
        if not alike:
            scenes.append(new)
            continue
        for other in alike[1:]:
            alike[0].absorb(other)
            scenes.remove(other)
        alike[0].absorb(new)
    return scenes if known else sorted(scenes, key=_weight, reverse=True)


def _weight(scene: Scene) -> tuple[int, int]:
    normal = sum(len(take.steps) for take in scene.takes if take.file.normal)
    return normal, sum(len(take.steps) for take in scene.takes)


def _takes(file: CameraFile) -> list[Take]:
    takes: list[Take] = []
    for block in file.blocks:
        if not takes or takes[-1].steps.stop != block.steps.start:
            takes.append(Take(file, []))
        takes[-1].blocks.append(block)
    return takes
