"""The collection as a whole: its heatmap, its map and its clusters."""

from typing import Any

import numpy as np

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.api.matrices import distances, kernel_in_use
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.io.tables import Table, save_csv
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import title
from dynkern.learn import clustering, embedding
from dynkern.learn.methods import METHODS
from dynkern.neighbors.nearest import graph, is_large
from dynkern.render.figures import PICTURE_SUFFIXES
from dynkern.store.clips import Clips
from dynkern.store.store import Place
from dynkern.video.settings import flag

GRAPH_NEIGHBORS = 15


def heatmap(
    *,
    store: Place = None,
    output: PathLike = "heatmap.png",
    sort: str = "name",
    labels: PathLike | None = None,
    kernel: str | None = None,
    **options: Any,
) -> None:
    """Draw the current distances, or those of `kernel`, dark where clips are close."""
    from dynkern.render.heatmap import draw_heatmap

    check_choice(Option("sort"), sort, ("name", "cluster"))
    path = common.output_path(output, PICTURE_SUFFIXES)
    clips, chosen, resources = _current(store, kernel, options)
    common.protect_inputs(path, [clips], options.get("weight"))
    marks = common.label_clips(clips, labels).labels if labels else None
    D, names = distances(clips, chosen, resources, keep=kernel is None), clips.names
    if sort == "cluster" and len(D) > 2 and D.any():
        order = clustering.leaf_order(D, clustering.cluster(D))
        D, names = D[np.ix_(order, order)], [names[i] for i in order]
        marks = marks and [marks[i] for i in order]
    draw_heatmap(path, D, names, labels=marks, title=f"Distances by {title(chosen)}")


def embed(
    *,
    store: Place = None,
    output: PathLike | None = None,
    method: str = "lle",
    neighbors: int | None = None,
    dim: int = 2,
    labels: PathLike | None = None,
    exact: bool = False,
    kernel: str | None = None,
    **options: Any,
) -> Table:
    """Map the current distances, or those of `kernel`. `output` is a picture or a CSV file."""
    embedding.check_request(method, dim, neighbors)
    path = common.output_path(output, (*PICTURE_SUFFIXES, ".csv")) if output else None
    clips, chosen, resources = _current(store, kernel, options)
    common.protect_inputs(path, [clips], labels)
    marks = common.label_clips(clips, labels).labels if labels else None
    if is_large(len(clips), chosen, exact):
        sketches = clips.sketches()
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


def cluster(
    *,
    store: Place = None,
    clusters: int | None = None,
    exact: bool = False,
    kernel: str = "blend",
    **options: Any,
) -> Table:
    """Group the clips, into `clusters` groups or as many as suit. Cluster 1 is the largest."""
    resources, clips = common.take_resources(options), common.read_clips(store)
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    if clusters is not None:
        check_range(Option("clusters"), clusters, 1, len(clips))
    if is_large(len(clips), chosen, exact):
        sketches = clips.sketches()
        near = graph(clips, chosen, GRAPH_NEIGHBORS, resources, sketches)
        found = clustering.cluster_large(near, sketches.astype(np.float32), clusters)
    else:
        found = clustering.cluster(distances(clips, chosen, resources), clusters)
    return Table(["clip", "cluster"], zip(clips.names, found + 1, strict=True))


def _current(
    store: Place, kernel: str | None, options: dict[str, Any]
) -> tuple[Clips, Kernel, Resources]:
    resources, clips = common.take_resources(options), common.read_clips(store)
    if kernel is not None:
        return clips, common.choose_kernel(kernel, options, clips.manifest), resources
    if options:
        raise UsageError(
            f"The current matrix has no use for {flag(min(options))}. If that is a kernel's "
            "option, name the kernel with --kernel."
        )
    return clips, kernel_in_use(clips), resources
