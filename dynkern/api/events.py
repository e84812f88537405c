"""When and where a fixed camera saw something unusual."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import PATIENCE_SECONDS, check_range
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.compute.machine import at_most
from dynkern.compute.resources import Resources
from dynkern.fitting.run import skip
from dynkern.io.tables import Table
from dynkern.video.settings import Region
from dynkern.video.source import Source
from dynkern.video.walk import find_sources

if TYPE_CHECKING:
    from dynkern.timeline.camera.files import CameraFile

Recordings = PathLike | np.ndarray | Iterable[PathLike | np.ndarray] | Mapping[Any, np.ndarray]
FramePart = PathLike | Sequence[int]


def events(
    paths: Recordings,
    *,
    normal: Recordings | None = None,
    baseline: PathLike | None = None,
    region: str | Sequence[int] | None = None,
    ignore: FramePart | Iterable[FramePart] | None = None,
    sensitivity: float = 1.0,
    min_duration: float = 0.0,
    min_size: float = 0.0,
    scores: PathLike | None = None,
    save: PathLike | None = None,
    digest: PathLike | None = None,
    padding: float = 1.5,
    output: PathLike | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    timeout: float = PATIENCE_SECONDS,
) -> Table:
    """The moments at which a fixed camera saw a rare visitor, or a thing unlike the usual ones.

    A row has the `path`, the seconds from `start` to `end`, the highest `score`, and the box
    (`x`, `y`, `width`, `height`) in which it all happens. `peak` is the time of that score. `kind`
    is "view" for a cut or a knocked camera, and otherwise "motion". An event that crosses files
    has a row in each, with the same number in `event`. `time` is the start by the clock, or None.
    `reason` says what was odd. No store is used.

    Args:
        paths: Recordings of one camera: files, folders, or arrays of frames, (T, H, W) or
            (T, H, W, 3). A mapping names its arrays; otherwise they are "0", "1" and so on.
        normal: Recordings from which to learn what is usual; by default `paths` themselves. With
            a baseline they are added to it, and things like theirs are no longer events.
        baseline: A file that remembers the camera, and is made if it is missing. Only the
            recordings that it has not seen are read and reported.
        region: X, Y, width and height in pixels. Only this part of the frame is looked at.
        ignore: X, Y, width and height, or a picture that is white where the frame is to be
            ignored; or a list of these.
        sensitivity: From 0.1 to 10. A higher one gives more events, and the same scores.
        min_duration: Leave out events of fewer seconds than this.
        min_size: Leave out things whose box is mostly under this many pixels on its longer side.
        scores: A .csv file to write, with the score of every half second.
        save: A folder in which to write each event as an .mp4 clip, named in the column `saved`.
        digest: An .mp4 file to write, with all the events, their boxes and their times.
        padding: Seconds before and after each event in clips, previews and the digest.
        output: A .png, .svg or .pdf to draw the timeline in, or an .html page with previews.
        fps: The frame rate of arrays and of numbered pictures; 25 by default.
        jobs: Cores to use; all by default.
        timeout: Skip a file that gives no frame for this many seconds.
    """
    from dynkern.basics.workspace import workspace
    from dynkern.compute.workers import Workers
    from dynkern.render.events.outputs import EventOutputs
    from dynkern.render.events.report import EventReport
    from dynkern.timeline.camera.files import CameraReader
    from dynkern.timeline.camera.ignoring import Ignored
    from dynkern.timeline.scores import MAX_SENSITIVITY, level
    from dynkern.timeline.search import EventSearch
    from dynkern.timeline.selection import FileSelection
    from dynkern.timeline.usual.baseline import open_baseline

    check_range(Option("sensitivity"), sensitivity, 0.1, MAX_SENSITIVITY)
    check_range(Option("min_duration"), min_duration, 0, 10**6)
    check_range(Option("min_size"), min_size, 0, 10**6)
    check_range(Option("padding"), padding, 0, 3600)
    check_range(Option("timeout"), timeout, 0.01, 10**6)
    if fps is not None:
        check_range(Option("fps"), fps, 0.001, 1000)
    area, ignored = None if region is None else Region.of(region), Ignored(ignore)
    skipped: dict[str, str] = {}
    files = _camera_files(paths, normal, skipped)
    outputs = EventOutputs(files, [*ignored.paths, baseline], scores, save, digest, output)
    files, cores = outputs.originals(files), Resources(jobs).workers
    with at_most(jobs), ExitStack() as stack:
        remembered = stack.enter_context(open_baseline(Path(baseline))) if baseline else None
        folder = stack.enter_context(workspace())
        isolated = not files or any(file.source.array is None for file in files)
        workers = stack.enter_context(Workers(cores, timeout, isolated=isolated))
        selection = FileSelection(
            CameraReader(workers, fps, skipped), remembered, normal is not None
        )
        if not (footage := selection.select(files, area, ignored, folder)):
            log.warning("There is no new footage, so nothing was written.")
            return outputs.table([], skipped)
        search, rows = EventSearch(footage, remembered, folder, cores), []
        found = search.events(sensitivity)
        if search.scores:
            wanted = [
                event
                for event in filter(search.is_new, found)
                if event.reaches(min_duration, min_size)
            ]
            numbers = {event: number for number, event in enumerate(wanted, 1)}
            timelines = list(search.scores.values())
            rows = outputs.write(
                EventReport(timelines, numbers, level(sensitivity), padding, fps, workers)
            )
        if remembered:  # last of all, so that a run that fails is simply repeated
            search.remember(remembered, found)
            remembered.save()
    return outputs.table(rows, skipped)


def _camera_files(
    paths: Recordings, normal: Recordings | None, skipped: dict[str, str]
) -> list["CameraFile"]:
    """A file that is both searched and normal is read once."""
    from dynkern.timeline.camera.files import CameraFile

    files = {s.path: CameraFile(s, scored=True, normal=False) for s in _sources(paths, "", skipped)}
    for source in [] if normal is None else _sources(normal, "normal ", skipped):
        files.setdefault(source.path, CameraFile(source, scored=False, normal=True)).normal = True
    return list(files.values())


def _sources(videos: Recordings, prefix: str, skipped: dict[str, str]) -> list[Source]:
    """`prefix` starts the names of arrays."""
    one = isinstance(videos, str | os.PathLike) or getattr(videos, "ndim", 5) < 5
    named: Any = {0: videos} if one else videos
    if not isinstance(named, Iterable):
        raise UsageError(f"{videos!r} is not video. Give a path, an array of frames, or a list.")
    pairs = list(named.items() if isinstance(named, Mapping) else enumerate(named))
    sources, missed = find_sources(
        os.fspath(v) for _, v in pairs if isinstance(v, str | os.PathLike)
    )
    for name, reason in missed:
        skip(skipped, name, reason)
    arrays = [(key, v) for key, v in pairs if not isinstance(v, str | os.PathLike)]
    return sources + [Source.of_array(f"{prefix}{key}", array) for key, array in arrays]
