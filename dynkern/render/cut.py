"""A cut above its sources, with a still of each shot."""

import math
from pathlib import PurePath

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from dynkern.basics.text import counted, elapsed
from dynkern.copies.conform.listing import ConformedCut, CutRun, Original
from dynkern.render.figures import FAINT, INK, MUTED, Canvas
from dynkern.render.lettering import short_names, shorten, write, write_heading, write_ticks

COLORS = ("#2a6fdb", "#12917e", "#e8590c", "#7a5bd0", "#b0559c", "#5c9a2e", "#a98a16", "#2b9bc4")
STILLS_ACROSS = 9
MAX_STILLS = 120  # of a longer cut, the longest shots get them
MAX_SOURCES = 40
# The axes' unit is about an inch, downwards.
WIDTH = 11
CAPTION = 0.5  # under each still
BAR = 0.22
SOURCE_PITCH = 0.42


def still_times(cut: ConformedCut) -> list[float]:
    """The middle of each shot that gets a still."""
    middles = ((shot[0].frames.start + shot[-1].frames.stop) // 2 for _, shot in _pictured(cut))
    return cut.numbering.edges[list(middles)].tolist()


def draw_cut(canvas: Canvas, cut: ConformedCut, stills: list[np.ndarray]) -> Axes:
    """`stills` are BGR, one for each of `still_times`."""
    shots, sources = cut.shots(), list(cut.originals.values())[:MAX_SOURCES]
    colors = {file: COLORS[n % len(COLORS)] for n, file in enumerate(cut.originals)}
    most = round(STILLS_ACROSS / min(cut.aspect, 1))
    across = max(math.ceil(len(stills) / max(math.ceil(len(stills) / most), 1)), 2 * most // 3)
    row_height = 0.92 * WIDTH / across / cut.aspect + CAPTION
    top = -(-len(stills) // across) * row_height + 0.45  # of the cut's bar
    rows = {source.file: top + 1.1 + n * SOURCE_PITCH for n, source in enumerate(sources)}
    height = max(rows.values(), default=top) + BAR + 0.1
    [axes] = canvas.panels((WIDTH + 1.5, height + 0.2))

    for place, ((number, shot), still) in enumerate(zip(_pictured(cut), stills, strict=False)):
        row, column = divmod(place, across)
        corner, color = (column * WIDTH / across, row * row_height), _color(shot[0], colors)
        _still(axes, still, corner, (0.92 * WIDTH / across, row_height - CAPTION), color)
        _caption(axes, number, shot, (corner[0], corner[1] + row_height - CAPTION), 160 // across)
    _bar(axes, top, (0, WIDTH), FAINT)
    for source in sources:
        _bar(axes, rows[source.file], (0, WIDTH), FAINT)
        length = elapsed(source.span[1] - source.span[0])
        middle = rows[source.file] + BAR / 2
        write(axes, WIDTH + 0.08, middle, length, size=8, color=MUTED, va="center")
    for number, shot in enumerate(shots, 1):
        _shot(axes, cut, number, shot, top, rows, _color(shot[0], colors))
    _frame(axes, cut, top, sources, rows, height)
    if canvas.explains:
        write_heading(axes, *_heading(cut, shots, len(stills)))
    return canvas.finish(axes)


def _pictured(cut: ConformedCut) -> list[tuple[int, list[CutRun]]]:
    """Shots with their numbers, from 1."""
    shots = list(enumerate(cut.shots(), 1))
    shots.sort(key=lambda pair: pair[1][0].frames.start - pair[1][-1].frames.stop)
    return sorted(shots[:MAX_STILLS], key=lambda pair: pair[0])


def _color(run: CutRun, colors: dict[int, str]) -> str:
    return colors[run.original.file] if run.original else FAINT


def _still(
    axes: Axes,
    still: np.ndarray,
    corner: tuple[float, float],
    size: tuple[float, float],
    color: str,
) -> None:
    (left, top), (width, height) = corner, size
    axes.imshow(still[..., ::-1], extent=(left, left + width, top + height, top), aspect="auto")
    axes.add_patch(Rectangle((left, top + height), width, 0.05, color=color, linewidth=0))


def _caption(
    axes: Axes, number: int, shot: list[CutRun], corner: tuple[float, float], letters: int
) -> None:
    run = shot[0]
    if run.original:
        name = PurePath(run.original.name).stem
        effects = dict.fromkeys(word for one in shot for word in one.effect.split(", ") if word)
        speed = "ramp" if "ramp" in effects else f"{run.speed:.3g}×"
        speeds = {"slow", "fast", "ramp"}
        words = [speed] if effects.keys() & speeds else []
        words += [word for word in effects if word not in {*speeds, "dissolve out"}]
        words += [run.doubt] if run.doubt else []
    else:
        name, words = "too short to judge" if run.doubt else "no source found", []
    left, top = corner
    write(axes, left, top + 0.09, shorten(f"{number}  {name}", letters), size=7.5, va="top")
    details = shorten(", ".join(words), letters + 2)
    write(axes, left, top + 0.23, details, size=7, color=MUTED, va="top")


def _bar(axes: Axes, top: float, ends: tuple[float, float], color: str, **style: object) -> None:
    left, width = min(ends), max(abs(ends[1] - ends[0]), WIDTH / 600)
    axes.add_patch(Rectangle((left, top), width, BAR, facecolor=color, zorder=3, **style))  # type: ignore[arg-type]


def _shot(
    axes: Axes,
    cut: ConformedCut,
    number: int,
    shot: list[CutRun],
    top: float,
    rows: dict[int, float],
    color: str,
) -> None:
    """Its place in the cut and in its source, and a band between them that twists in a reversal."""
    seconds = cut.span(range(shot[0].frames.start, shot[-1].frames.stop))
    here = _across(seconds, (0, cut.numbering.edges[-1]))
    _bar(axes, top, here, color, edgecolor="white", linewidth=0.6, alpha=0.88)
    original, first, last = shot[0].original, shot[0].other_span, shot[-1].other_span
    if here[1] - here[0] > 0.08 * len(str(number)) + 0.02:
        ink = "white" if original else INK
        centre = sum(here) / 2, top + BAR / 2
        write(axes, *centre, str(number), size=7, color=ink, ha="center", va="center", zorder=4)
    if original and first and last and original.file in rows:
        there = _across((first[0], last[1]), original.span)
        _bar(axes, rows[original.file], there, color)
        along = np.linspace(0, 1, 33)
        eased = (1 - np.cos(np.pi * along)) / 2
        left, right = (a + (b - a) * eased for a, b in zip(here, there, strict=True))
        y = top + BAR + along * (rows[original.file] - top - BAR)
        outline = np.concatenate([left, right[::-1]]), np.concatenate([y, y[::-1]])
        axes.fill(*outline, color=color, alpha=0.2, linewidth=0)


def _across(seconds: tuple[float, float], whole: tuple[float, float]) -> tuple[float, float]:
    """Each file fills the width, however long it is."""
    start, end = np.interp(seconds, whole, (0, WIDTH)).tolist()
    return start, end


def _frame(
    axes: Axes,
    cut: ConformedCut,
    top: float,
    sources: list[Original],
    rows: dict[int, float],
    height: float,
) -> None:
    names = short_names([cut.source.name, *(source.name for source in sources)], 30)
    marks = [(row + BAR / 2, name) for row, name in zip([top, *rows.values()], names, strict=True)]
    write_ticks(axes.yaxis, marks, 9)
    axes.set(xlim=(0, WIDTH), ylim=(height, 0), xticks=[])
    axes.spines[:].set_visible(False)
    seconds = cut.numbering.edges[-1]
    unit = 60 if seconds > 600 else 1
    locator = MaxNLocator(10, steps=[1, 2, 5, 10], integer=True)
    ticks = unit * np.array(locator.tick_values(0, seconds / unit))
    for tick in ticks[(ticks >= 0) & (ticks <= seconds)]:
        left = WIDTH * tick / seconds
        write(axes, left, top - 0.06, elapsed(tick), size=8, color=MUTED, ha="center")


def _heading(cut: ConformedCut, shots: list[list[CutRun]], stills: int) -> tuple[str, str]:
    traced = sum(bool(shot[0].original) for shot in shots)
    lacking = sum(len(shot[0].frames) for shot in shots if not shot[0].original)
    share = int(100 * (1 - lacking / len(cut.numbering)))
    files = counted(len(cut.originals), "file")
    title = f"{counted(traced, 'shot')} from {files}: {share}% of the frames traced"
    note = "A band joins a shot to its place in its source. Each file is drawn at its own scale."
    if stills < len(shots):
        note += f" Only the {stills} longest shots have a still."
    if len(cut.originals) > MAX_SOURCES:
        note += f" Only the first {MAX_SOURCES} sources are drawn."
    return title, note
