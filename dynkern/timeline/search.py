"""From a camera's files to their events, and from what was no event to the next run's usual."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.progress import log
from dynkern.timeline.camera.recordings import find_recordings
from dynkern.timeline.measure.windows import STEP_SECONDS
from dynkern.timeline.scores import Event, RecordingScores
from dynkern.timeline.selection import CameraFootage
from dynkern.timeline.shots import CameraShot, find_shots, score_shots
from dynkern.timeline.usual.baseline import Baseline
from dynkern.timeline.usual.usual import ENOUGH_SECONDS, Usual, UsualScorer


class EventSearch:
    """It scores the camera's files when it is made. `folder` is for working files."""

    def __init__(
        self, footage: CameraFootage, baseline: Baseline | None, folder: Path, threads: int
    ) -> None:
        self.files, self.scenes = footage.files, footage.scenes
        self.region, self.watched = footage.region, footage.watched
        self.baseline, self.threads = baseline, threads
        self.own_shots: list[CameraShot] = []  # those of the camera's own scene
        self.recordings = find_recordings(self.files, baseline.facts.recordings if baseline else 0)
        scored = [recording for recording in self.recordings if recording.files[0].scored]
        self.scores = {recording: RecordingScores(recording, self.region) for recording in scored}
        recording_of = {file: one for one in self.recordings for file in one.files}
        with threadpool_limits(1, "blas"):  # or the last digits would depend on the cores
            for scene in self.scenes:
                shots = find_shots(scene, recording_of, self.watched, folder)
                if scene is self.scenes[0]:
                    self.own_shots = shots
                    self._score_own_scene(shots)
                else:
                    self._score_other_scene(shots)

    def events(self, sensitivity: float) -> list[Event]:
        return [event for scores in self.scores.values() for event in scores.events(sensitivity)]

    def is_new(self, event: Event) -> bool:
        """False if an earlier run saw all of it, before the recorder went on with the same file."""
        last = event.parts()[-1]
        return not self.baseline or last.end > self.baseline.seconds_seen(last.file)

    def remember(self, baseline: Baseline, events: Sequence[Event]) -> None:
        """Add to the baseline all that was seen of the camera's own scene, but for the events."""
        usual, facts = baseline.usual or Usual(self.watched.shape), baseline.facts
        ends = [end.timestamp() for f in self.files if (end := f.clock_at(f.seconds)) and f.scored]
        passed = max(ends) - facts.latest if ends and facts.latest else 0
        # Footage with no clock ages the usual by its own length.
        usual.age(max(passed, sum(recording.seconds for recording in self.scores)))
        event_steps = {recording: list[int]() for recording in self.recordings}
        for event in events:
            event_steps[event.scores.recording] += event.steps
        for shot in self.own_shots:
            left_out = np.array(event_steps[shot.recording])
            for things in shot.things():
                usual.add(things.without(left_out))
                if shot.file.normal:
                    usual.approve(things)
        if self.scenes:
            baseline.usual, baseline.outlines = usual, self.scenes[0].outlines
        facts.size, facts.region = list(self.files[0].size), list(self.region)
        facts.recordings += len(self.recordings)
        facts.latest = max([*ends, facts.latest or 0]) or None
        baseline.mark_seen(self.files)

    def _score_own_scene(self, shots: list[CameraShot]) -> None:
        known = self.baseline and self.baseline.usual
        usual = deepcopy(known) if known else Usual(self.watched.shape)
        remembered = usual.seconds >= ENOUGH_SECONDS
        self._learn(usual, shots)
        wanted = [shot for shot in shots if shot.file.scored]
        if wanted and usual.seconds < ENOUGH_SECONDS:
            log.warning(
                f"There are only {usual.seconds:.3g} s to learn the usual motion from, so the "
                "scores are rough. Give a minute or more."
            )
        score_shots(wanted, UsualScorer(usual, remembered), self.scores, self.threads)

    def _score_other_scene(self, shots: list[CameraShot]) -> None:
        """A scene that the camera shows after a cut learns a usual of its own."""
        usual, wanted = Usual(self.watched.shape), [shot for shot in shots if shot.file.scored]
        self._learn(usual, shots)
        if sum(len(shot.steps) for shot in shots) * STEP_SECONDS < ENOUGH_SECONDS:
            # So brief a scene has no usual. With the cuts to it and from it, it is one event.
            glimpses = [s for s in wanted if any(take.file.view_changes for take in s.takes)]
            for shot in glimpses:
                self.scores[shot.recording].mark_new_view(shot.steps)
            wanted = [shot for shot in wanted if shot not in glimpses]
        score_shots(wanted, UsualScorer(usual), self.scores, self.threads)

    def _learn(self, usual: Usual, shots: list[CameraShot]) -> None:
        """Footage given as normal adds to a baseline. With none, it alone is learnt from."""
        normal = [shot for shot in shots if shot.file.normal]
        for shot in shots if self.baseline or not normal else normal:
            for things in shot.things():
                usual.add(things)
                # A file that is both searched and normal must not excuse its own events.
                if shot.file.normal and not shot.file.scored:
                    usual.approve(things, cells=self.baseline is not None)
