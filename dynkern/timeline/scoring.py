"""From files to their timelines: read them, sort out their scenes, learn each, and score it."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.compute.pool import in_threads, processes
from dynkern.timeline.cells import grid_shape
from dynkern.timeline.footage import Footage, Reader
from dynkern.timeline.judging import Judge
from dynkern.timeline.scenes import Scene, find_scenes
from dynkern.timeline.timelines import Timeline
from dynkern.timeline.windows import STEP
from dynkern.video.settings import Region

ENOUGH = 15.0  # seconds of a scene, under which little can be said of what is usual in it


def score_files(
    files: Sequence[Footage],
    region: Region | None,
    fps: float | None,
    workers: int,
    patience: float,
    skipped: dict[str, str],
) -> list[Timeline]:
    """A timeline for each file that is to be scored, but for those that join `skipped`."""
    pool = in_threads if any(file.source.array is not None for file in files) else processes
    with TemporaryDirectory(prefix="dynkern-") as folder:
        with pool(workers) as run:
            reader = Reader(run, fps, patience, skipped)
            files = _usable(reader.probed(files))
            region = region or Region(0, 0, *files[0].size)
            files = _usable(reader.read(files, region, Path(folder)))
        scenes = find_scenes(files)
        for file in _strangers(files, scenes):
            reader.skip(
                file,
                f"shows another scene than {scenes[0].takes[0].footage.source.name}. "
                "Give the recordings of one camera at a time.",
            )
        files = _usable([file for file in files if file.source.name not in skipped])
        timelines = {file: Timeline(file, region) for file in files if file.scored}
        for scene in scenes:
            scene.takes = [take for take in scene.takes if take.footage.source.name not in skipped]
            _score(scene, scene is scenes[0], timelines, workers)
    return list(timelines.values())


def _usable(files: list[Footage]) -> list[Footage]:
    if not any(file.scored for file in files):
        raise InputError("No file could be searched for events. Give a fixed camera's video.")
    if not any(file.normal for file in files):
        raise InputError(
            "No file of ", Option("normal"), " could be used. Give the camera's video."
        )
    return files


def _strangers(files: Sequence[Footage], scenes: list[Scene]) -> list[Footage]:
    """The files that never show the camera's scene, and plainly show another."""
    if not scenes:
        return []
    own, *others = scenes
    at_home = {take.footage for take in own.takes}
    away = {take.footage for scene in others if scene.distinct for take in scene.takes}
    placed = at_home | away
    for file in files:
        if file.blocks and file not in placed:
            log.warning(
                f"{file.source.name}: does not look like {own.takes[0].footage.source.name}, so "
                "it is judged apart. If it is from another camera, leave it out."
            )
    return [file for file in files if file in away and file not in at_home]


def _score(scene: Scene, is_own: bool, timelines: dict[Footage, Timeline], workers: int) -> None:
    """Fill in the timelines for the takes of one scene."""
    wanted = [take for take in scene.takes if take.footage.scored]
    normal = [take for take in scene.takes if take.footage.normal] or scene.takes
    seconds = sum(len(take.steps) for take in normal) * STEP
    if seconds < ENOUGH and is_own:
        log.warning(
            f"There are only {seconds:g} s to learn the usual motion from, so the scores are "
            "rough. Give a minute or more."
        )
    elif seconds < ENOUGH:  # a glimpse of something else is one event with its two cuts
        for take in [take for take in wanted if take.footage.changes]:
            timelines[take.footage].mark_new_view(take.steps)
            wanted.remove(take)
    if wanted:
        region = timelines[wanted[0].footage].region
        judge = Judge(scene.outlines[0], grid_shape(region.width, region.height), normal)
        for take, step, spot in judge.spots(wanted, workers):
            timelines[take.footage].spots[step] = spot
