"""Confusion matrices: which classes are taken for which."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from dynkern.basics.text import natural_key
from dynkern.render.figures import FAINT, INK, Canvas, inches
from dynkern.render.lettering import SLANT, distinct_short, restyle, write, write_ticks, write_title

_NAMES_PER_INCH = 11
_NUMBERS_PER_INCH = 6


def draw_confusion(
    canvas: Canvas, truth: Sequence[str], predictions: Mapping[str, Sequence[str]]
) -> Axes:
    """One matrix for each titled list of predictions, shaded by the share of each true class."""
    classes = sorted(set(truth).union(*predictions.values()), key=natural_key)
    position = {label: code for code, label in enumerate(classes)}
    usual = float(np.clip(0.3 * len(classes), 3.2, 7.5)) + 0.06 * min(max(map(len, classes)), 24)
    panels = canvas.panels((usual + 0.8, usual + 0.8), len(predictions))
    for axes, (title, predicted) in zip(panels, predictions.items(), strict=True):
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        np.add.at(counts, tuple([position[x] for x in side] for side in (truth, predicted)), 1)
        _draw_matrix(axes, counts, classes)
        if canvas.explains:
            title += f": {counts.trace():,} of {counts.sum():,} right"
        write_title(axes, title if canvas.title is None or len(panels) > 1 else canvas.title)
    if canvas.title and len(panels) > 1:
        restyle(panels[0].figure.suptitle("", color=INK), canvas.title)
    return canvas.finish(panels[0])


def _draw_matrix(axes: Axes, counts: np.ndarray, classes: list[str]) -> None:
    total, side = len(classes), 0.9 * float(min(inches(axes)))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(
        np.ma.masked_equal(shares, 0),
        cmap="Blues",
        vmin=-0.12,  # so that a single mistake shows
        vmax=1,
        origin="upper",
        aspect="equal",
        interpolation="nearest" if total < 1000 else "antialiased",
    )
    axes.spines[:].set(visible=True, color=FAINT, linewidth=0.8)
    axes.grid(False)
    names = distinct_short(classes, int(np.clip(7 * side, 10, 24)))
    marks = list(enumerate(names))[:: int(np.ceil(total / (_NAMES_PER_INCH * side)))]
    largest = 9 if side > 2.5 else 7
    size = float(np.clip(0.8 * 72 * side / total, 5.5, largest))
    write_ticks(axes.yaxis, marks, size)
    write_ticks(axes.xaxis, marks, size, **SLANT)
    axes.set_xlabel("Predicted label", size=largest + 1, color=INK)
    axes.set_ylabel("True label", size=largest + 1, color=INK)
    if total <= _NUMBERS_PER_INCH * side:
        size = min(10, 72 * side / total / max(2.4, 0.75 * len(str(counts.max()))))
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.55 else INK
            text = str(counts[row, column])
            write(axes, column, row, text, size=size, color=ink, ha="center", va="center")
