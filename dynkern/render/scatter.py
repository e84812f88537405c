"""A map of clips: a dot for each, and thumbnails of as many as there is room for."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.image import imread
from matplotlib.patches import Rectangle

from dynkern.render import placement
from dynkern.render.figures import FAINT, MUTED, add_panel, new_figure, save
from dynkern.render.legend import Style, draw_legend, styles_of
from dynkern.render.lettering import short_names, write, write_heading

_MOST_NAMED = 40
_MOST_THUMBNAILS = 48
_CAPTION = 0.16  # inches


def draw_map(
    path: Path,
    points: np.ndarray,
    names: Sequence[str],
    *,
    thumbnail: Callable[[int], bytes],
    labels: Sequence[str | None] | None = None,
    title: str = "",
) -> None:
    """Draw the first two axes of `points` (N, dim). `thumbnail` gives a clip's JPEG, or b""."""
    total, dim = points.shape
    named = total <= _MOST_NAMED
    panel = np.array([8.0, 5.6] if total <= 10 else [11.0, 8.0])
    width = 1.15 if total <= 20 else 0.95 if named else 0.72
    figure = new_figure(Path(path), *panel)
    axes = add_panel(figure, 0, 0, *panel)
    spots = _fitted(points, panel, margin=width * 0.95)
    styles, codes = [Style("", "#0072b2")], np.zeros(total, dtype=int)
    if labels is not None:
        styles, codes = styles_of(labels)
        draw_legend(axes, styles, gap=0.1)
    _draw_dots(axes, spots, styles, codes)

    chosen = placement.representatives(spots, _MOST_THUMBNAILS)
    colors = [MUTED if labels is None else styles[code].color for code in codes]
    captions = short_names(names, int(width * 20)) if named else None
    shown = _draw_cards(axes, spots, chosen, panel, width, thumbnail, captions, colors)

    axes.set(xlim=(0, panel[0]), ylim=(0, panel[1]))
    axes.spines[:].set(visible=True, color=FAINT, linewidth=0.8)
    note = f"{total:,} clip{'s' * (total != 1)}"
    note += f", {shown} with thumbnails" if 0 < shown < total else ""
    note += ". Like clips lie together"
    note += {1: " from left to right; height means nothing.", 2: "."}.get(
        dim, f"; these are the first 2 of {dim} axes."
    )
    write_heading(axes, title, note)
    save(figure, Path(path))


def _fitted(points: np.ndarray, panel: np.ndarray, margin: float) -> np.ndarray:
    """The points in inches. One axis is stretched at most half as much again as the other."""
    flat = np.array(points[:, :2], dtype=float)
    if flat.shape[1] == 1:  # spread the dots over a band, so that they do not hide each other
        rank = flat[:, 0].argsort(kind="stable").argsort()
        band = np.ptp(flat) * min(0.25, len(flat) / 1000)
        flat = np.column_stack([flat, band * (rank * 0.618034 % 1)])
    extent = np.ptp(flat, axis=0)
    if not extent.any():
        return np.tile(panel / 2, (len(flat), 1))
    scale = (panel - 2 * margin) / np.maximum(extent, 1e-9 * extent.max())
    return panel / 2 + (flat - flat.min(axis=0) - extent / 2) * np.minimum(scale, 1.5 * scale.min())


def _draw_dots(axes: Axes, spots: np.ndarray, styles: list[Style], codes: np.ndarray) -> None:
    total = len(spots)
    colors = to_rgba_array([style.color for style in styles])
    markers = np.array([style.marker for style in styles])[codes]
    shuffled = np.random.default_rng(0).permutation(total)  # so that no label is always on top
    for marker in dict.fromkeys(style.marker for style in styles):
        clips = shuffled[markers[shuffled] == marker]
        axes.scatter(
            spots[clips, 0],
            spots[clips, 1],
            s=float(np.clip(450 / total**0.5, 1.5, 45)),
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
    chosen: np.ndarray,
    panel: np.ndarray,
    width: float,
    thumbnail: Callable[[int], bytes],
    captions: list[str] | None,
    colors: list[str],
) -> int:
    """Draw a thumbnail, a caption or both by each chosen dot. Returns how many have a thumbnail."""
    height = 0.75 * width if any(thumbnail(int(clip)) for clip in chosen) else 0
    if not height and not captions:
        return 0
    below = _CAPTION if captions else 0
    box = np.array([width + 0.08, height + below + 0.07])
    reach = np.inf if len(chosen) == len(spots) else 2.2 * width
    centres = placement.place(spots, chosen, box, panel, reach)
    lines, shown = [], 0
    for clip, (x, y) in centres.items():
        picture = _decoded(thumbnail(clip))
        bottom = y + (below - height) / 2
        if picture is not None:
            shown += 1
            size = np.array(picture.shape[1::-1], dtype=float)
            w, h = size * min(width / size[0], height / size[1])
            extent = (x - w / 2, x + w / 2, bottom, bottom + h)
            look = {"cmap": "gray", "vmin": 0, "vmax": 255, "origin": "upper", "aspect": "auto"}
            axes.imshow(picture, extent=extent, zorder=3, **look)  # type: ignore[arg-type]
            frame = Rectangle((x - w / 2, bottom), w, h, fill=False, ec=colors[clip], zorder=4)
            axes.add_artist(frame).set(linewidth=0.6 if colors[clip] == MUTED else 1.5)
        if captions:
            backing = {"fc": "white", "ec": "none", "pad": 0.6, "alpha": 0.85}
            look = {"ha": "center", "va": "top", "size": 6.5, "bbox": backing, "zorder": 6}
            write(axes, x, bottom - 0.04, captions[clip], **look)
        if captions or picture is not None:
            lines.append([spots[clip], (x, y)])
    axes.add_collection(LineCollection(lines, colors=MUTED, linewidths=0.5, alpha=0.7, zorder=1))
    return shown


def _decoded(jpeg: bytes) -> np.ndarray | None:
    try:
        return imread(io.BytesIO(jpeg), format="jpeg")
    except OSError:  # none, or damaged: the map is worth drawing without it
        return None
