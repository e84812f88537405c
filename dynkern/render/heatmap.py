"""A matrix of distances as a picture, dark where clips are close."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage

from dynkern.basics.text import counted
from dynkern.render.figures import INK, MUTED, Canvas, inches
from dynkern.render.legend import draw_legend, styles_of
from dynkern.render.lettering import (
    SLANT,
    distinct_short,
    short_names,
    write,
    write_ticks,
    write_title,
)

_MAX_CELLS_PER_SIDE = 1200  # This is about one cell for each pixel.
_NAMES_PER_INCH = 10
_NUMBERS_PER_INCH = 2.4
# The width of the coloured strip of labels, and its gap from the matrix, as shares of a side.
_STRIP_SHARE, _GAP_SHARE = 0.025, 0.008

Marks = list[tuple[float, str]]


def draw_heatmap(
    canvas: Canvas,
    D: np.ndarray,
    names: Sequence[str],
    *,
    labels: Sequence[str | None] | None = None,
    title: str = "",
) -> Axes:
    """Draw D (N, N), whose rows are already in the order to be shown."""
    total = len(D)
    usual = float(np.clip(5.5 + total / 7, 6.5, 10))
    (axes,) = canvas.panels((usual + 2, usual))
    side = 0.9 * float(min(inches(axes)))  # roughly what is left beside the names
    _draw_scale(axes, _draw_cells(axes, _averaged(D), total, side), side)

    most = int(_NAMES_PER_INCH * side)
    runs = _runs(labels, most) if labels is not None and total > most else []
    marks = runs or _clip_marks(names, most, letters=int(np.clip(6 * side, 12, 36)))
    size = float(np.clip(0.8 * 72 * side / len(marks), 5.5, 9 if side > 3 else 7))
    write_ticks(axes.yaxis, marks, size)
    # Slanted names need more room.
    write_ticks(axes.xaxis, marks if total <= most / 2 else [], size, **SLANT)
    if labels is not None:
        _draw_strips(axes, labels, side, with_legend=len(runs) < len(set(labels)))
    write_title(axes, title if canvas.title is None else canvas.title)
    if canvas.explains:
        axes.set_xlabel(f"{counted(total, 'clip')}, dark where close", size=9, color=MUTED)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return canvas.finish(axes)


def _draw_cells(axes: Axes, cells: np.ndarray, total: int, side: float) -> AxesImage:
    low, high = _color_range(cells)
    if total <= _NUMBERS_PER_INCH * side:
        place = {"ha": "center", "va": "center", "size": min(9, 17 * side / total)}
        for (row, column), value in np.ndenumerate(cells):
            ink = INK if value > low + 0.65 * (high - low) else "white"
            write(axes, column + 0.5, row + 0.5, f"{value:.3g}", color=ink, **place)
    return _paint(axes, cells, (0, total, total, 0), cmap="magma", vmin=low, vmax=high)


def _paint(axes: Axes, cells: np.ndarray, extent: Any, **colors: Any) -> AxesImage:
    look: Any = {"origin": "upper", "aspect": "equal", "interpolation": "nearest"}
    return axes.imshow(cells, extent=extent, **look, **colors)


def _averaged(D: np.ndarray) -> np.ndarray:
    """D with neighbouring rows and columns averaged, if it has more than a picture can show."""
    if len(D) <= _MAX_CELLS_PER_SIDE:
        return D
    edges = np.linspace(0, len(D), _MAX_CELLS_PER_SIDE + 1).astype(int)
    rows = [np.add.reduceat(band.mean(axis=0), edges[:-1]) for band in np.split(D, edges[1:-1])]
    return np.stack(rows) / np.diff(edges)


def _color_range(cells: np.ndarray) -> tuple[float, float]:
    """A range that neither the diagonal nor a few odd clips can stretch."""
    values = cells[~np.eye(len(cells), dtype=bool) & np.isfinite(cells)]
    if not values.any():
        return 0, 1
    low, lower, upper, high = np.quantile(values, [0.005, 0.25, 0.75, 0.99])
    if upper > lower:
        high = min(high, upper + 3 * (upper - lower))
    if high <= low:
        return min(values.min(), 0), max(values.max(), 0)
    # Room under the closest pairs keeps them apart from exact copies.
    return max(low - 0.1 * (high - low), cells[np.isfinite(cells)].min()), high


def _draw_scale(axes: Axes, image: AxesImage, side: float) -> None:
    cells, (low, high) = np.asarray(image.get_array()), image.get_clim()
    under, over = bool((cells < low).any()), bool((cells > high).any())
    extend = "both" if under and over else "min" if under else "max" if over else "neither"
    inset = axes.inset_axes((1.025, 0, 0.03, 1))
    bar = axes.figure.colorbar(image, cax=inset, extend=extend, extendfrac=0.02)
    bar.outline.set_visible(False)
    inset.tick_params(length=2, colors=MUTED, labelsize=8 if side > 3 else 6)
    bar.set_label("distance", size=9 if side > 3 else 7, color=MUTED)


def _draw_strips(axes: Axes, labels: Sequence[str | None], side: float, with_legend: bool) -> None:
    styles, codes = styles_of(labels)
    colors, total = to_rgba_array([style.color for style in styles])[codes], len(labels)
    outer, inner = -(_STRIP_SHARE + _GAP_SHARE) * total, -_GAP_SHARE * total
    _paint(axes, colors[:, None], (outer, inner, total, 0))
    _paint(axes, colors[None], (0, total, inner, outer))
    axes.set(xlim=(outer, total), ylim=(total, outer))
    if with_legend:
        draw_legend(axes, styles, gap=0.055 * side + (0.75 if side > 3 else 0.55), marker="s")


def _clip_marks(names: Sequence[str], most: int, letters: int) -> Marks:
    """Every clip if there is room, or else a sample."""
    count = len(names) if len(names) <= most else most // 2
    rows = np.linspace(0, len(names) - 1, count).round().astype(int)
    return list(zip(rows + 0.5, short_names([names[row] for row in rows], letters), strict=True))


def _runs(labels: Sequence[str | None], most: int) -> Marks:
    """The middle and label of each label's longest run; none if the labels are shuffled."""
    total = len(labels)
    edges = [0, *(row for row in range(1, total) if labels[row] != labels[row - 1]), total]
    runs = [(a, b) for a, b in pairwise(edges) if b - a >= total / most]
    if len(runs) < 2 or sum(b - a for a, b in runs) < total / 2:
        return []
    runs = list({labels[a]: (a, b) for a, b in sorted(runs, key=lambda r: r[1] - r[0])}.values())
    texts = distinct_short([labels[start] or "no label" for start, _ in runs], 32)
    return [((a + b) / 2, text) for (a, b), text in zip(runs, texts, strict=True)]
