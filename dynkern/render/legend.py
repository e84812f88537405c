"""Colours and marks for labels, and the legend that explains them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from dynkern.basics.text import natural_key
from dynkern.render.figures import INK, inches
from dynkern.render.lettering import distinct_short, restyle

# From the colour-blind-safe schemes of Okabe and Ito, and of Paul Tol.
_COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#332288", "#ddcc77", "#882255", "#222222",
)  # fmt: skip
# When the colours run out, they are used again with another marker, mixed with this share of
# white or, if it is negative, of black.
_VARIANTS = (("o", 0.0), ("^", 0.45), ("s", -0.4), ("D", 0.7))
_MAX_STYLES = len(_COLORS) * len(_VARIANTS)


@dataclass(frozen=True)
class Style:
    name: str
    color: str
    marker: str = "o"


def styles_of(labels: Sequence[str | None]) -> tuple[list[Style], np.ndarray]:
    """The styles, and the index of each clip's style. The rarest labels may share one."""
    counts = Counter(label for label in labels if label is not None)
    shown = sorted((label for label, _ in counts.most_common(_MAX_STYLES)), key=natural_key)
    styles = [_style(name, code) for code, name in enumerate(shown)]
    codes: dict[str | None, int] = {label: code for code, label in enumerate(shown)}
    if rare := counts.keys() - set(shown):
        codes |= dict.fromkeys(rare, len(styles))
        styles.append(Style(f"{len(rare):,} more", "#8d939e"))
    if None in labels:
        codes[None] = len(styles)
        styles.append(Style("no label", "#c9cdd4"))
    return styles, np.array([codes[label] for label in labels])


def _style(name: str, code: int) -> Style:
    marker, white = _VARIANTS[code // len(_COLORS)]
    pure = np.array(to_rgb(_COLORS[code % len(_COLORS)]))
    red, green, blue = pure * (1 - abs(white)) + max(white, 0)
    return Style(name, to_hex((red, green, blue)), marker)


def draw_legend(axes: Axes, styles: list[Style], gap: float, marker: str | None = None) -> None:
    """List the styles `gap` inches right of the panel."""
    handles = [
        Line2D([], [], color=style.color, marker=marker or style.marker, ls="", ms=7, mew=0)
        for style in styles
    ]
    width, height = inches(axes)
    size = float(np.clip(72 * height / len(styles) / 1.5, 6, 9 if height > 3 else 7))
    columns = math.ceil(len(styles) * 1.35 * size / (72 * height))
    letters = int(np.clip(45 * width / size / columns - 3, 6, 32))  # a third of the width
    legend = axes.legend(
        handles,
        ["label"] * len(styles),  # the real text goes in below, where nothing interprets it
        loc="upper left",
        bbox_to_anchor=(1, 1),
        bbox_transform=axes.transAxes + ScaledTranslation(gap, 0, axes.figure.dpi_scale_trans),
        ncols=columns,
        borderaxespad=0,
        borderpad=0,
        frameon=False,
        fontsize=size,
        markerscale=size / 9,
        handlelength=1.2,
        handletextpad=0.3,
        labelspacing=0.35,
        columnspacing=0.8,
        labelcolor=INK,
    )
    names = distinct_short([style.name for style in styles], letters)
    for text, name in zip(legend.get_texts(), names, strict=True):
        restyle(text, name)
