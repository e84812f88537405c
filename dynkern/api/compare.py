"""What two files share and what only one of them has, with no store."""

import os
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from dynkern.api.stretches import COLUMNS, row_of, side
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.basics.text import that_hold
from dynkern.compute.workers import Workers
from dynkern.copies.pair import FileReport, PairReport, compare_sources
from dynkern.copies.stretch import Stretch, own_spans
from dynkern.copies.verify.findings import in_words
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.video.ranges import Span, split_range
from dynkern.video.source import Source
from dynkern.video.walk import find_sources

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EVIDENCE_COLUMNS = "own", "own_times", "other_own", "other_own_times"


def compare(
    first: PathLike | ArrayLike,
    second: PathLike | ArrayLike,
    *,
    fps: float | None = None,
    output: PathLike | None = None,
    ax: "Axes | None" = None,
) -> Table:
    """The stretches that two files share, and those that only one has, whose other side is None.

    Within a row, `own` says what only the first has, such as "picture, sound", and `own_times`
    says when. `other_own` and `other_own_times` say the same of the second.

    Args:
        first: A file, a range of one such as "film.mp4#t=60,90", or an array of frames.
        second: The file, range or array to compare it with.
        fps: The frame rate of arrays and of numbered pictures; 25 by default.
        output: A .png, .svg or .pdf file to draw both in, as timelines joined by bands, with the
            patch in which they differ most.
        ax: Axes to draw the timelines in.
    """
    inputs = _source(first, "first"), _source(second, "second")
    sources = [source for source, _ in inputs]
    path = output_path(output, PICTURE_SUFFIXES, *(s.path for s in sources)) if output else None
    with Workers(isolated=any(source.array is None for source in sources)) as workers:
        found = compare_sources(inputs, fps, workers, with_closeups=bool(path) and ax is None)
    for report in found.files:
        _mention(report)
    if (canvas := Canvas(path, ax)).is_wanted:
        from dynkern.render.timelines import FileBar, PairFindings, SharedBand, draw_timelines

        ours, theirs = (FileBar(report.name, *report.span) for report in found.files)
        bands = [SharedBand(ours, theirs, stretch) for stretch in found.stretches]
        evidence = PairFindings([report.findings for report in found.files], found.closeups)
        draw_timelines(canvas, [ours, theirs], bands, mark_own=True, evidence=evidence)
    return Table((*COLUMNS, *EVIDENCE_COLUMNS), _rows(found))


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


def _mention(report: FileReport) -> None:
    found = report.findings
    words = {
        f"a picture of its own at {in_words(found.picture)}": found.picture,
        f"sound of its own at {in_words(found.sound)}": found.sound,
        f"its own {' and '.join(found.container)}": found.container,
        f"{', '.join(report.sidecars)} beside it": report.sidecars,
        "a fixed logo": found.logo,
    }
    if has := that_hold(words):
        log.warning(f"{report.name} has {'; '.join(has)}.")
    if found.failure:
        log.warning(f"{report.name} is unverified: {found.failure}.")


def _rows(found: PairReport) -> list[tuple[object, ...]]:
    """In the first file's order. What only the other has follows the stretch that it follows."""
    (ours, theirs), stretches = found.files, found.stretches
    swapped = [stretch.swapped() for stretch in stretches]
    nothing, no_edit = (None,) * 3, (None,) * (len(COLUMNS) - 6)
    own, other_own = _evidence(ours, stretches), _evidence(theirs, swapped)
    placed = [
        (s.start, (*row_of(ours.name, theirs.name, s), *own[n], *other_own[n]))
        for n, s in enumerate(stretches)
    ]
    for span in own_spans(*ours.span, stretches):
        row = *side(ours.name, *span), *nothing, *no_edit, "picture", None, None, None
        placed.append((span[0], row))
    for span in own_spans(*theirs.span, swapped):
        before = [s for s in stretches if s.other_start < span[0]]
        place = max(before, key=lambda s: s.other_end).end if before else ours.span[0]
        place += 1e-6 if before or not stretches else -1  # just after it, or ahead of all
        row = *nothing, *side(theirs.name, *span), *no_edit, None, None, "picture", None
        placed.append((place, row))
    return [row for _, row in sorted(placed, key=lambda one: one[0])]


def _evidence(report: FileReport, stretches: list[Stretch]) -> list[tuple[str | None, str | None]]:
    """For each stretch, what only this file has in it or nearest to it, and when."""
    found, cells = report.findings, []
    others = that_hold({"sidecar": report.sidecars, "unverified": found.failure})
    throughout = [*found.container, *others]

    def nearest(span: Span) -> list[Stretch]:
        gaps = [max(stretch.start - span[1], span[0] - stretch.end, 0) for stretch in stretches]
        least = min(gaps)
        return [stretch for stretch, gap in zip(stretches, gaps, strict=True) if gap == least]

    placed: dict[Stretch, dict[str, list[Span]]] = {stretch: {} for stretch in stretches}
    for kind, spans in (("picture", found.picture), ("sound", found.sound)):
        for span in spans:
            for stretch in nearest(span):
                placed[stretch].setdefault(kind, []).append(span)
    for times in map(placed.__getitem__, stretches):
        when = (f"{kind} {in_words(spans, most=len(spans))}" for kind, spans in times.items())
        cells.append((", ".join([*times, *throughout]) or None, "; ".join(when) or None))
    return cells
