"""A map on which like clips lie together."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import current_space
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.files import PathLike
from dynkern.basics.limits import MAP_TITLES
from dynkern.io.labels import LabelSource, label_clips
from dynkern.io.outputs import output_path
from dynkern.io.tables import TABLE_SUFFIXES, Table
from dynkern.kernels import table as kernels
from dynkern.learn import embedding
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.store.clips import Clips

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class EmbedMixin(CollectionBase):
    @public
    def embed(
        self,
        *,
        output: PathLike | None = None,
        method: str = "lle",
        neighbors: int | None = None,
        dim: int = 2,
        labels: LabelSource | None = None,
        exact: bool = False,
        kernel: str | None = None,
        thumbnails: bool = True,
        ax: "Axes | None" = None,
        title: str | None = None,
        figsize: tuple[float, float] | None = None,
        dpi: float | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """Map the current distances, and return each clip's coordinates.

        Args:
            output: A picture, or a .csv or .parquet file of coordinates.
            method: "lle", "tsne", "isomap", "mds" or "kpca".
            neighbors: The size of a neighbourhood.
            dim: Dimensions of the map.
            kernel: Map this kernel's distances instead.
            thumbnails: Show thumbnails and names where there is room, or only dots.
            ax: Axes to draw in.
        """
        embedding.check_request(method, dim, neighbors)
        space = current_space(self._clips, kernel, options, exact)
        clips = space.clips
        inputs = clips, labels, options.get("weight")
        path = output_path(output, PICTURE_SUFFIXES + TABLE_SUFFIXES, *inputs) if output else None
        is_table = path is not None and path.suffix.lower() in TABLE_SUFFIXES
        canvas = Canvas(None if is_table else path, ax, title, figsize, dpi)
        marks = label_clips(self._clips, labels, kept=clips) if labels is not None else None
        if space.is_large:
            sketches = space.sketches.astype(np.float32)
            points = embedding.embed_large(space.graph(), sketches, method, dim, neighbors)
        else:
            D = space.distances(keep=kernel is None)
            points = embedding.embed(D, method, dim, neighbors)

        axes = ["x", "y", "z", *(f"x{axis}" for axis in range(4, dim + 1))][:dim]
        extra = {"label": map(marks.as_given, marks.labels)} if marks else {}
        rows = zip(clips.names, *points.T, *extra.values(), strict=True)
        table = Table(["clip", *axes, *extra], rows)
        if path and is_table:
            table.save(path)
        if canvas.is_wanted:
            from dynkern.render.scatter import draw_map

            draw_map(
                canvas,
                points,
                clips.names,
                thumbnail=_thumbnails(clips) if thumbnails else None,
                labels=marks.labels if marks else None,
                title=f"{MAP_TITLES[method]} map by {kernels.title(space.kernel)}",
            )
        return table


def _thumbnails(clips: Clips) -> Callable[[int], bytes]:
    """A small store has none, and its map is worth drawing without them."""
    stored = clips.models.has(["thumbnail"])

    def thumbnail(clip: int) -> bytes:
        return clips.load_one(clip, ["thumbnail"])["thumbnail"].tobytes() if stored[clip] else b""

    return thumbnail
