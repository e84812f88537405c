"""A map on which like clips lie together."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.choices import (
    resources_in,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.labels import label_clips
from dynkern.api.matrices import distances, named_or_current
from dynkern.basics.files import PathLike
from dynkern.io.labels import LabelSource
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table, save_csv
from dynkern.kernels.table import title
from dynkern.learn import embedding
from dynkern.learn.methods import METHODS
from dynkern.neighbors.nearest import GRAPH_NEIGHBORS, graph, is_large
from dynkern.render.figures import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


@public
def embed(
    self: "Collection",
    *,
    output: PathLike | None = None,
    method: str = "lle",
    neighbors: int | None = None,
    dim: int = 2,
    labels: LabelSource | None = None,
    exact: bool = False,
    kernel: str | None = None,
    **options: Unpack[KernelOptions],
) -> Table:
    """Map the current distances.

    Args:
        output: A picture, or a .csv of coordinates.
        method: "lle", "tsne", "isomap", "mds" or "kpca".
        neighbors: The size of a neighbourhood.
        dim: Dimensions of the map.
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        exact: Compare all pairs even in a large store, with no shortlist.
        kernel: Map this kernel's distances instead.
    """
    embedding.check_request(method, dim, neighbors)
    clips, resources = self._clips, resources_in(options)
    chosen = named_or_current(clips, kernel, options)
    path = output_path(output, (*PICTURE_SUFFIXES, ".csv"), clips, labels) if output else None
    marks = label_clips(clips, labels).labels if labels is not None else None
    if is_large(len(clips), chosen, exact):
        sketches = clips.models.load(["sketch"])["sketch"]
        near = graph(clips, chosen, GRAPH_NEIGHBORS, resources, sketches)
        points = embedding.embed_large(near, sketches.astype(np.float32), method, dim, neighbors)
    else:
        D = distances(clips, chosen, resources, keep=kernel is None)
        points = embedding.embed(D, method, dim, neighbors)

    axes = ["x", "y", "z", *(f"x{axis}" for axis in range(4, dim + 1))][:dim]
    extra = {"label": marks} if marks else {}
    rows = zip(clips.names, *points.T, *extra.values(), strict=True)
    table = Table(["clip", *axes, *extra], rows)
    if path and path.suffix.lower() == ".csv":
        save_csv(path, table.columns, (row.values() for row in table))
    elif path:
        from dynkern.render.scatter import draw_map

        def thumbnail(clip: int) -> bytes:
            return clips.load_one(clip, ["thumbnail"])["thumbnail"].tobytes()

        caption = f"{METHODS[method]} map by {title(chosen)}"
        draw_map(path, points, clips.names, thumbnail=thumbnail, labels=marks, title=caption)
    return table
