"""A map of clips: a dot for each, and thumbnails of as many as there is room for."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.image import imread
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from dynkern.basics.text import counted
from dynkern.render import placement
from dynkern.render.figures import FAINT, MUTED, Canvas, inches
from dynkern.render.legend import Style, draw_legend, styles_of
from dynkern.render.lettering import short_names, write, write_title

_MAX_CAPTIONS = 40
_MAX_THUMBNAILS = 48
_CAPTION_INCHES = 0.16
_AS_STORED: Any = {"cmap": "gray", "vmin": 0, "vmax": 255, "origin": "upper", "aspect": "auto"}


def draw_map(
    canvas: Canvas,
    points: np.ndarray,
    names: Sequence[str],
    *,
    thumbnail: Callable[[int], bytes] | None = None,
    labels: Sequence[str | None] | None = None,
    title: str = "",
) -> Axes:
    """Draw the first two axes of `points` (N, dim). `thumbnail` gives a clip's JPEG, or b"".

    With no `thumbnail`, there are only dots.
    """
    total, dim = points.shape
    (axes,) = canvas.panels((9, 6.2) if total <= 10 or not thumbnail else (12, 8.6))
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=FAINT, linewidth=0.8)
    write_title(axes, title if canvas.title is None else canvas.title)
    styles, codes = [Style("", "#0072b2")], np.zeros(total, dtype=int)
    if labels is not None:
        styles, codes = styles_of(labels)
        draw_legend(axes, styles, gap=0.08)
    if canvas.explains:
        axes.set_xlabel(_note(total, dim), size=9, color=MUTED)
    if canvas.ax is None and (figure := axes.get_figure(root=True)):
        figure.draw_without_rendering()  # to learn what room the legend leaves
    panel = inches(axes)
    width = min(1.15 if total <= 20 else 0.95 if total <= _MAX_CAPTIONS else 0.72, panel.min() / 6)

    flat = _flat(points)
    low, high = _limits(flat, panel, margin=0.95 * width if thumbnail else 0.04 * panel.min())
    _draw_dots(axes, flat, styles, codes, scale=min(1, panel.min() / 5))
    if thumbnail:
        spots = (flat - low) / (high - low) * panel
        colors = [MUTED if labels is None else styles[code].color for code in codes]
        legible = total <= _MAX_CAPTIONS and width > 0.6
        captions = short_names(names, int(width * 20)) if legible else None
        _draw_cards(axes, spots, panel, width, thumbnail, captions, colors)
        axes.set_box_aspect(panel[1] / panel[0])  # A later layout must not stretch the thumbnails.
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    return canvas.finish(axes)


def _note(total: int, dim: int) -> str:
    endings = {1: " from left to right; height means nothing.", 2: "."}
    ending = endings.get(dim, f"; these are the first 2 of {dim} axes.")
    return f"{counted(total, 'clip')}. Like clips lie together{ending}"


def _flat(points: np.ndarray) -> np.ndarray:
    flat = np.array(points[:, :2], dtype=float)
    if flat.shape[1] == 2:
        return flat
    # Spread the dots over a band, so that they do not hide each other.
    rank = flat[:, 0].argsort(kind="stable").argsort()
    band = np.ptp(flat) * min(0.25, len(flat) / 1000)
    return np.column_stack([flat, band * (rank * 0.618034 % 1)])


def _limits(flat: np.ndarray, panel: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the view. One axis is stretched at most half as much again as the other."""
    extent = np.ptp(flat, axis=0)
    centre = flat.min(axis=0) + extent / 2
    scale = (panel - 2 * margin) / np.maximum(extent, 1e-9 * extent.max() or 1)
    half = panel / 2 / np.minimum(scale, 1.5 * scale.min())
    return centre - half, centre + half


def _draw_dots(
    axes: Axes, spots: np.ndarray, styles: list[Style], codes: np.ndarray, scale: float
) -> None:
    total = len(spots)
    colors = to_rgba_array([style.color for style in styles])
    markers = np.array([style.marker for style in styles])[codes]
    shuffled = np.random.default_rng(0).permutation(total)  # so that no label is always on top
    for marker in dict.fromkeys(style.marker for style in styles):
        clips = shuffled[markers[shuffled] == marker]
        axes.scatter(
            spots[clips, 0],
            spots[clips, 1],
            s=scale * float(np.clip(450 / total**0.5, 1.5, 45)),
            c=colors[codes[clips]],
            marker=marker,
            alpha=0.9 if total <= 2000 else 0.65,
            edgecolors="white",
            linewidths=0.4 if total <= 2000 else 0,
            rasterized=total > 5000,
            zorder=5 if total <= 1000 else 2,  # few dots go over the thumbnails, many under
        )


def _draw_cards(
    axes: Axes,
    spots: np.ndarray,
    panel: np.ndarray,
    width: float,
    thumbnail: Callable[[int], bytes],
    captions: list[str] | None,
    colors: list[str],
) -> None:
    """Draw a thumbnail or caption beside as many dots as there is room for. Lengths are inches."""
    most = min(_MAX_THUMBNAILS, int((0.6 if captions else 0.35) * panel.prod() / width**2))
    chosen = placement.representatives(spots, most)
    in_inches = Affine2D().scale(*1 / panel) + axes.transAxes
    height = 0.75 * width if any(thumbnail(int(clip)) for clip in chosen) else 0
    if not height and not captions:
        return
    below = _CAPTION_INCHES if captions else 0
    box = np.array([width + 0.08, height + below + 0.07])
    reach = np.inf if len(chosen) == len(spots) else 2.2 * width
    centres = placement.place(spots, chosen, box, panel, reach)
    lines = []
    for clip, (x, y) in centres.items():
        image = _decoded(thumbnail(clip))
        bottom = y + (below - height) / 2
        if image is not None:
            size = np.array(image.shape[1::-1], dtype=float)
            w, h = size * min(width / size[0], height / size[1])
            extent = (x - w / 2, x + w / 2, bottom, bottom + h)
            axes.imshow(image, extent=extent, zorder=3, transform=in_inches, **_AS_STORED)
            frame = Rectangle((x - w / 2, bottom), w, h, fill=False, ec=colors[clip], zorder=4)
            frame.set(transform=in_inches, linewidth=0.6 if colors[clip] == MUTED else 1.5)
            axes.add_artist(frame)
        if captions:
            backing = {"fc": "white", "ec": "none", "pad": 0.6, "alpha": 0.85}
            look: Any = {"ha": "center", "va": "top", "size": 6.5, "bbox": backing, "zorder": 6}
            write(axes, x, bottom - 0.04, captions[clip], transform=in_inches, **look)
        if captions or image is not None:
            lines.append([spots[clip], (x, y)])
    look = {"colors": MUTED, "linewidths": 0.5, "alpha": 0.7, "zorder": 1}
    axes.add_collection(LineCollection(lines, transform=in_inches, **look), autolim=False)


def _decoded(jpeg: bytes) -> np.ndarray | None:
    try:
        return imread(io.BytesIO(jpeg), format="jpeg")
    except OSError:  # It is missing or damaged, but the map is worth drawing without it.
        return None
