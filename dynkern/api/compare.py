"""What two files share and what only one of them has, with no store."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from dynkern.api.stretches import COLUMNS, row_of, side
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import PATIENCE_SECONDS
from dynkern.basics.progress import log
from dynkern.basics.wording import Message
from dynkern.compute.resources import Resources
from dynkern.copies.align.find import shared
from dynkern.copies.stored import track_in
from dynkern.copies.stretch import Stretch, own_spans
from dynkern.copies.track import Track
from dynkern.fitting.outcomes import guarded
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.models.footage import Footage
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.video.ranges import Span, split_range
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from dynkern.video.sources import find_sources

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOSTLY = 0.8  # of the shorter file, that must look the same if nothing in it moves


def compare(
    first: PathLike | ArrayLike,
    second: PathLike | ArrayLike,
    *,
    fps: float | None = None,
    output: PathLike | None = None,
    ax: "Axes | None" = None,
) -> Table:
    """The stretches that two files share, and those that only one has, whose other side is None.

    Args:
        first: A file, a range of one such as "film.mp4#t=60,90", or an array of frames.
        second: Another.
        fps: The rate of arrays and of numbered pictures; 25.
        output: A .png, .svg or .pdf file to draw both in, as timelines joined by bands.
        ax: Axes to draw them in.
    """
    settings = FitSettings(fps=fps)
    (a, a_span), (b, b_span) = _source(first, "first"), _source(second, "second")
    path = output_path(output, PICTURE_SUFFIXES, a.path, b.path) if output else None
    ours, theirs = _track(a, a_span, settings), _track(b, b_span, settings)
    if ours.frames.shape[1:] != theirs.frames.shape[1:]:
        raise InputError(
            f"{a.name} and {b.name} hold different kinds of data. "
            "Compare video with video, or features with as many features."
        )
    stretches = _shared(ours, theirs)
    if (canvas := Canvas(path, ax)).is_wanted:
        from dynkern.render.timelines import Band, FileBar, draw_timelines

        lines = [FileBar(a.name, ours.start, ours.end), FileBar(b.name, theirs.start, theirs.end)]
        draw_timelines(
            canvas, lines, [Band(lines[0], lines[1], s) for s in stretches], mark_own=True
        )
    return Table(COLUMNS, _rows(a.name, b.name, ours, theirs, stretches))


def _source(given: PathLike | ArrayLike, role: str) -> tuple[Source, Span | None]:
    if not isinstance(given, str | os.PathLike):
        return Source.of_array(role, given), None
    name, span = split_range(os.fspath(given))
    sources, problems = find_sources([name])
    if len(sources) > 1:
        raise UsageError(f"{name} holds {len(sources):,} videos. Name one of them.")
    if not sources:
        raise InputError(f"Cannot compare {problems[0][0]}: ", problems[0][1])
    return sources[0], span


def _track(source: Source, span: Span | None, settings: FitSettings) -> Track:
    def notify(notice: str) -> None:
        log.warning(Message(f"{source.name}: ", notice))

    def read(beat: Callable[[], None]) -> Track:
        model, threads = Footage(), Resources().workers
        reading = Reading(
            source, settings, notify=notify, beat=beat, watch=model.see, span=span, threads=threads
        )
        reading.skim()
        return track_in(model.finish(reading.recording))

    try:
        return guarded(read, PATIENCE_SECONDS)
    except InputError as error:
        raise InputError(f"Cannot compare {source.name}: ", error.message) from None


def _shared(ours: Track, theirs: Track) -> list[Stretch]:
    stretches = shared(ours, theirs, idle=True)
    if not stretches or any(stretch.moving for stretch in stretches):
        return stretches
    if sum(s.seconds for s in stretches) < MOSTLY * min(ours.seconds, theirs.seconds):
        return []
    log.warning(
        "Nothing moves in what these share. It looks the same, "
        "but so may two recordings from one fixed camera."
    )
    return stretches


def _rows(
    name: str, other: str, ours: Track, theirs: Track, stretches: list[Stretch]
) -> list[tuple[object, ...]]:
    """In the first file's order. What only the other has follows the stretch that it follows."""
    nothing, no_edit = (None,) * 3, (None,) * (len(COLUMNS) - 6)
    placed = [(s.start, row_of(name, other, s)) for s in stretches]
    for span in own_spans(ours.start, ours.end, stretches):
        placed.append((span[0], (*side(name, *span), *nothing, *no_edit)))
    for span in own_spans(theirs.start, theirs.end, [s.swapped() for s in stretches]):
        before = [s for s in stretches if s.other_start < span[0]]
        place = max(before, key=lambda s: s.other_end).end if before else ours.start
        place += 1e-6 if before or not stretches else -1  # just after it, or ahead of all
        placed.append((place, (*nothing, *side(other, *span), *no_edit)))
    return [row for _, row in sorted(placed, key=lambda one: one[0])]
