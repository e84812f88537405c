"""The shots of a scene: finding the things in each, and scoring them against the usual."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from dynkern.basics.progress import progress
from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.camera.recordings import CameraRecording
from dynkern.timeline.camera.scenes import Scene, Take
from dynkern.timeline.measure.texture import lasting_changes
from dynkern.timeline.measure.windows import with_margins
from dynkern.timeline.scores import RecordingScores
from dynkern.timeline.spots import spots
from dynkern.timeline.things.finding import Things, find_things
from dynkern.timeline.usual.usual import ThingScores, UsualScorer


@dataclass(eq=False)
class CameraShot:
    """Takes that follow one another across the files of a recording, with the camera unmoved."""

    recording: CameraRecording
    shift: np.ndarray  # the rows and columns that bring it to where it was before any knock
    takes: list[Take]
    thing_files: list[Path] = field(default_factory=list)

    @property
    def file(self) -> CameraFile:
        """Its first file, which stands for all in whether they are scored and normal."""
        return self.takes[0].file

    @property
    def steps(self) -> range:
        first, last = self.takes[0], self.takes[-1]
        start = self.recording.first_step(first.file) + first.steps.start
        return range(start, self.recording.first_step(last.file) + last.steps.stop)

    def things(self) -> Iterator[Things]:
        """Its things, moved to the places that they would have had before any knock."""
        return (Things.load(path).shifted(self.shift) for path in self.thing_files)

    def cells(self) -> Iterator[np.ndarray]:
        """The cells of each step, numbered as the recording numbers its steps."""
        for take in self.takes:
            offset = self.recording.first_step(take.file)
            for block in take.blocks:
                cells = block.cells()
                ends = np.searchsorted(cells["step"], block.steps[1:])
                cells["recording"], cells["step"] = self.recording.number, cells["step"] + offset
                yield from np.split(cells, ends)

    def pictures(self) -> Iterator[np.ndarray]:
        return chain.from_iterable(b.pictures() for take in self.takes for b in take.blocks)


def find_shots(
    scene: Scene,
    recordings: Mapping[CameraFile, CameraRecording],
    watched: np.ndarray,
    folder: Path,
) -> list[CameraShot]:
    """The scene's shots, with their things saved in `folder`."""

    def order(take: Take) -> tuple[int, int]:
        recording = recordings[take.file]
        return recording.number, recording.first_step(take.file) + take.steps.start

    shots: list[CameraShot] = []
    for take in sorted(scene.takes, key=order):
        share = take.blocks[0].outline().shift_to(scene.outlines[0])
        shift = np.rint(share * np.add(watched.shape, 1)).astype(int)
        last = shots[-1] if shots else None
        follows = last and (last.recording.number, last.steps.stop) == order(take)
        if last and follows and np.abs(shift - last.shift).max() <= 1:
            last.takes.append(take)
        else:
            shots.append(CameraShot(recordings[take.file], shift, [take]))
    with progress("Finding things", sum(len(shot.steps) for shot in shots)) as advance:
        for shot in shots:
            steps = zip(shot.cells(), lasting_changes(shot.pictures()), strict=True)
            for things in find_things(shot.steps.start, steps, watched):
                path = folder / f"things-{shot.recording.number}-{things.steps[0]}.npz"
                things.save(path)
                shot.thing_files.append(path)
                advance(len(things.steps))
    return shots


def score_shots(
    shots: Sequence[CameraShot],
    scorer: UsualScorer,
    scores: Mapping[CameraRecording, RecordingScores],
    threads: int,
) -> None:
    """Record each step's odd spots in the `scores` of its recording."""

    def with_scores(shot: CameraShot) -> Iterator[tuple[Things, ThingScores]]:
        for paths, _ in with_margins(shot.thing_files, 2 * threads, 0):
            batch = [Things.load(path) for path in paths]
            scored = pool.map(scorer.score, [things.shifted(shot.shift) for things in batch])
            yield from zip(batch, scored, strict=True)

    total = sum(len(shot.steps) for shot in shots)
    with ThreadPoolExecutor(threads) as pool, progress("Scoring", total) as advance:
        for shot in shots:
            for step, found in spots(with_scores(shot)):
                scores[shot.recording].record(step, found)
                advance(1)
