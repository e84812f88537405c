"""Confusion matrices: which classes are taken for which."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from dynkern.render.figures import FAINT, INK, MUTED, add_panel, new_figure, save
from dynkern.render.legend import natural_order
from dynkern.render.lettering import distinct_short, shorten, write

_MOST_NAMES = 70
_MOST_NUMBERS = 32


def draw_confusion(
    path: Path, truth: Sequence[str], predictions: Mapping[str, Sequence[str]]
) -> None:
    """One matrix for each titled list of predictions, shaded by the share of each true class."""
    classes = natural_order([*truth, *(label for one in predictions.values() for label in one)])
    names = distinct_short(classes, 24)
    side = float(np.clip(0.3 * len(classes), 3.2, 7.5))
    room = 0.075 * max(map(len, names))  # inches that a name may take
    across = len(predictions) if len(predictions) <= 3 else 2 if len(predictions) <= 8 else 4
    down = -(-len(predictions) // across)
    width, height = side + room + 0.8, side + 0.8 * room + 1.3
    figure = new_figure(Path(path), across * width, down * height)
    position = {label: code for code, label in enumerate(classes)}
    for number, (title, predicted) in enumerate(predictions.items()):
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        for (true, guess), count in Counter(zip(truth, predicted, strict=True)).items():
            counts[position[true], position[guess]] = count
        row, column = divmod(number, across)
        axes = add_panel(figure, column * width, (down - 1 - row) * height, side, side)
        _draw_matrix(axes, counts, names, side)
        above = {"transform": axes.transAxes}
        note = f"{counts.trace():,} of {counts.sum():,} right. Rows: true. Columns: predicted."
        write(axes, 0, 1 + 0.36 / side, shorten(title, int(side * 12)), size=12, **above)
        write(axes, 0, 1 + 0.13 / side, note, size=8, color=MUTED, **above)
    save(figure, Path(path))


def _draw_matrix(axes: Axes, counts: np.ndarray, names: list[str], side: float) -> None:
    total = len(names)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(
        np.ma.masked_equal(shares, 0),
        cmap="Blues",
        vmin=-0.12,  # so that a single mistake shows
        vmax=1,
        origin="upper",
        interpolation="nearest" if total < 1000 else "antialiased",
    )
    axes.spines[:].set(visible=True, color=FAINT, linewidth=0.8)
    size = float(np.clip(0.8 * 72 * side / total, 6, 9))
    gap = 0.06 * total / side
    slant = {"rotation": 50, "rotation_mode": "anchor", "ha": "right", "va": "center"}
    for at in range(0, total, -(-total // _MOST_NAMES)):
        write(axes, -0.5 - gap, at, names[at], size=size, ha="right", va="center")
        write(axes, at, total - 0.5 + 1.5 * gap, names[at], size=size, **slant)
    if total <= _MOST_NUMBERS:
        size = min(10, 72 * side / total / max(2.4, 0.75 * len(str(counts.max()))))
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.55 else INK
            text = str(counts[row, column])
            write(axes, column, row, text, size=size, color=ink, ha="center", va="center")
