"""A matrix of distances as a picture, dark where clips are close."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage

from dynkern.render.figures import INK, MUTED, add_panel, new_figure, save
from dynkern.render.legend import draw_legend, styles_of
from dynkern.render.lettering import distinct_short, restyle, short_names, write, write_heading

_MOST_CELLS = 1200  # along a side: about one for each pixel
_MOST_NAMES = 70
_MOST_NUMBERS = 12
_STRIP = 0.13  # inches


def draw_heatmap(
    path: Path,
    D: np.ndarray,
    names: Sequence[str],
    *,
    labels: Sequence[str | None] | None = None,
    title: str = "",
    scale_label: str = "distance",
) -> None:
    """Draw D (N, N), whose rows are already in the order to be shown."""
    total = len(D)
    side = float(np.clip(3.5 + total / 7, 4.5, 8))
    figure = new_figure(Path(path), side, side)
    axes = add_panel(figure, 0, 0, side, side)
    cells = _averaged(D)
    low, high = _color_range(cells)
    image = axes.imshow(
        cells,
        cmap="magma",
        vmin=low,
        vmax=high,
        extent=(0, total, total, 0),
        origin="upper",
        aspect="auto",
        interpolation="nearest",
    )
    if total <= _MOST_NUMBERS:
        for (row, column), value in np.ndenumerate(cells):
            ink = INK if value > low + 0.65 * (high - low) else "white"
            place = {"ha": "center", "va": "center", "size": 9 if total < 8 else 7}
            write(axes, column + 0.5, row + 0.5, f"{value:.3g}", color=ink, **place)

    margin = 0.0
    if labels is not None:
        margin = _STRIP + 0.04
        _draw_strips(axes, side, labels)
    _name_rows(axes, side, margin, names, labels)
    _draw_scale(add_panel(figure, side + 0.2, 0, 0.15, side), image, scale_label)
    note = f"{total:,} clip{'s' * (total != 1)}, dark where close"
    write_heading(axes, title, note, rise=margin)
    save(figure, Path(path))


def _averaged(D: np.ndarray) -> np.ndarray:
    """D with neighbouring rows and columns averaged, if it has more than a picture can show."""
    if len(D) <= _MOST_CELLS:
        return D
    edges = np.linspace(0, len(D), _MOST_CELLS + 1).astype(int)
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


def _draw_scale(axes: Axes, image: AxesImage, label: str) -> None:
    cells, (low, high) = np.asarray(image.get_array()), image.get_clim()
    under, over = bool((cells < low).any()), bool((cells > high).any())
    extend = ("neither", "min", "max", "both")[under + 2 * over]
    bar = axes.figure.colorbar(image, cax=axes, extend=extend, extendfrac=0.02)
    bar.outline.set_visible(False)
    axes.tick_params(length=2, colors=MUTED)
    restyle(axes.yaxis.label, label).set(size=9, color=MUTED)


def _draw_strips(axes: Axes, side: float, labels: Sequence[str | None]) -> None:
    styles, codes = styles_of(labels)
    colors = to_rgba_array([style.color for style in styles])[codes]
    figure = axes.get_figure(root=True)
    assert figure is not None
    left = add_panel(figure, -_STRIP - 0.04, 0, _STRIP, side)
    top = add_panel(figure, 0, side + 0.04, side, _STRIP)
    for strip, pixels in ((left, colors[:, None]), (top, colors[None])):
        strip.imshow(pixels, aspect="auto", origin="upper", interpolation="nearest")
    draw_legend(axes, styles, gap=1.05, marker="s")


def _name_rows(
    axes: Axes,
    side: float,
    margin: float,
    names: Sequence[str],
    labels: Sequence[str | None] | None,
) -> None:
    """Name every clip if there is room; or else the runs of one label, or a sample of clips."""
    total = len(names)
    marks = [] if total <= _MOST_NAMES or labels is None else _runs(labels)
    if not marks:
        count = total if total <= _MOST_NAMES else 30
        rows = np.linspace(0, total - 1, count).round().astype(int)
        texts = short_names([names[row] for row in rows], 36)
        marks = list(zip(rows + 0.5, texts, strict=True))
    size = float(np.clip(0.8 * 72 * side / len(marks), 6, 9 if total <= _MOST_NAMES else 8))
    gap = total / side * 0.06
    for at, text in marks:
        write(axes, -gap - total / side * margin, at, text, size=size, ha="right", va="center")
        if total <= _MOST_NAMES / 2:  # slanted names need more room
            slant = {"rotation": 50, "rotation_mode": "anchor", "ha": "right", "va": "center"}
            write(axes, at, total + 1.5 * gap, text, size=size, **slant)


def _runs(labels: Sequence[str | None]) -> list[tuple[float, str]]:
    """The middle and label of each label's longest run; none if the labels are shuffled."""
    total = len(labels)
    edges = [0, *(row for row in range(1, total) if labels[row] != labels[row - 1]), total]
    runs = [(a, b) for a, b in pairwise(edges) if b - a >= total / _MOST_NAMES]
    if len(runs) < 2 or sum(b - a for a, b in runs) < total / 2:
        return []
    runs = list({labels[a]: (a, b) for a, b in sorted(runs, key=lambda r: r[1] - r[0])}.values())
    texts = distinct_short([labels[start] or "" for start, _ in runs], 32)
    return [((a + b) / 2, text) for (a, b), text in zip(runs, texts, strict=True)]
