"""When and where a fixed camera saw something unusual."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dynkern.basics.errors import DynkernError, InputError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import PATIENCE_SECONDS, check_range
from dynkern.basics.wording import Option
from dynkern.compute.machine import at_most
from dynkern.compute.resources import Resources
from dynkern.fitting.run import skip
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table, save_csv
from dynkern.render.figures import PICTURE_SUFFIXES
from dynkern.video.settings import Region
from dynkern.video.source import Source
from dynkern.video.sources import find_sources

if TYPE_CHECKING:
    from dynkern.timeline.footage import Footage
    from dynkern.timeline.timelines import Event, Timeline

Video = PathLike | np.ndarray
Videos = Video | Iterable[Video] | Mapping[Any, np.ndarray]

COLUMNS = ("path", "start", "end", "score", "x", "y", "width", "height", "peak", "kind")
CONTEXT = 1.5  # seconds of a saved clip before and after its event


def events(
    paths: Videos,
    *,
    normal: Videos | None = None,
    region: str | Sequence[int] | None = None,
    sensitivity: float = 1.0,
    scores: PathLike | None = None,
    save: PathLike | None = None,
    output: PathLike | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    timeout: float = PATIENCE_SECONDS,
) -> Table:
    """The moments at which something moves unlike the rest of a fixed camera's footage.

    A row has the `path`, the seconds from `start` to `end`, the highest `score`, and the box
    (`x`, `y`, `width`, `height`) in which it all happens. `peak` is the time of that score. `kind`
    is "view" for a cut or a knocked camera, and otherwise "motion". No store is used.

    Args:
        paths: Recordings of one camera: files, folders, or arrays of frames, (T, H, W) or
            (T, H, W, 3). A mapping names its arrays; otherwise they are "0", "1" and so on.
        normal: Recordings from which to learn what is usual; by default `paths` themselves.
        region: X, Y, width and height in pixels. Only this part of the frame is looked at.
        sensitivity: From 0.1 to 10. A higher one gives more events, and the same scores.
        scores: A .csv file to write, with the score of every half second.
        save: A folder in which to write each event as an .mp4 clip, named in the column `saved`.
        output: A .png, .svg or .pdf to draw the timeline in, or an .html page with previews.
        fps: The frame rate of arrays and of numbered pictures; 25 by default.
        jobs: Cores to use; all by default.
        timeout: Skip a file that gives no frame for this many seconds.
    """
    from dynkern.timeline.scoring import score_files

    check_range(Option("sensitivity"), sensitivity, 0.1, 10)
    check_range(Option("timeout"), timeout, 0.01, 10**6)
    if fps is not None:
        check_range(Option("fps"), fps, 0.001, 1000)
    area, resources = None if region is None else Region.of(region), Resources(jobs)
    skipped: dict[str, str] = {}
    files = _footage(paths, normal, skipped)
    inputs = [file.source.path for file in files if file.source.array is None]
    picture = output_path(output, (*PICTURE_SUFFIXES, ".html"), *inputs) if output else None
    scores_file = output_path(scores, (".csv",), *inputs) if scores else None
    folder = _folder_for_clips(save) if save else None
    if folder:
        files = [file for file in files if not _is_saved_clip(file.source, folder)] or files
    with at_most(jobs):
        timelines = score_files(files, area, fps, resources.workers, timeout, skipped)
        found = [(line, event) for line in timelines for event in line.events(sensitivity)]
        if scores_file:
            save_csv(scores_file, COLUMNS[:4], _score_rows(timelines))
        if picture:
            _draw(picture, timelines, found, sensitivity)
        rows = [_row(line, event, folder) for line, event in found]
    return Table((*COLUMNS, "saved") if folder else COLUMNS, rows, skipped)


def _footage(paths: Videos, normal: Videos | None, skipped: dict[str, str]) -> list["Footage"]:
    """A file that is both searched and normal is read once, and is not compared with itself."""
    from dynkern.timeline.footage import Footage

    files = {s.path: Footage(s, True, normal is None) for s in _sources(paths, "", skipped)}
    for source in [] if normal is None else _sources(normal, "normal ", skipped):
        files.setdefault(source.path, Footage(source, scored=False, normal=True)).normal = True
    return list(files.values())


def _sources(videos: Videos, prefix: str, skipped: dict[str, str]) -> list[Source]:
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


def _folder_for_clips(save: PathLike) -> Path:
    folder = Path(save)
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DynkernError(f"Clips cannot be saved in {save}. Name a folder that can be written.")
    return folder


def _is_saved_clip(source: Source, folder: Path) -> bool:
    """Is it from an earlier run? Read as footage, it would make its own event usual."""
    path = Path(source.path)
    return path.parent == folder.resolve() and path.match("*_*.[0-9]-*.[0-9]*.mp4")


def _score_rows(timelines: list["Timeline"]) -> Iterable[tuple[str, float, float, float]]:
    for line in timelines:
        for step, score in enumerate(line.scores):
            yield line.source.name, *line.span(step, step + 1), round(float(score), 4)


def _draw(
    path: Path, lines: list["Timeline"], found: list[tuple["Timeline", "Event"]], sensitivity: float
) -> None:
    from dynkern.render.events.stills import Shown
    from dynkern.timeline.timelines import level

    shown = [Shown(number, *pair) for number, pair in enumerate(found, 1)]
    if path.suffix.lower() == ".html":
        from dynkern.render.events.page import write_events_page

        write_events_page(path, lines, shown, level(sensitivity))
    else:
        from dynkern.render.events.figure import draw_events

        draw_events(path, lines, shown, level(sensitivity))


def _row(line: "Timeline", event: "Event", folder: Path | None) -> tuple[object, ...]:
    """With a folder, the event is saved there, and its row names the clip."""
    from dynkern.video.excerpts import save_excerpt

    name = line.source.name
    row = name, event.start, event.end, event.score, *event.box, event.peak, event.kind
    if folder is None:
        return row
    span = max(event.start - CONTEXT, 0), min(event.end + CONTEXT, line.seconds)
    try:
        return *row, str(save_excerpt(line.source, span, folder, line.rate))
    except InputError as error:
        raise InputError(f"{name} ", error.message) from None
