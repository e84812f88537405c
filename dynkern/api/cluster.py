"""Groups of clips that move alike."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.choices import (
    choose_kernel,
    resources_in,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.matrices import distances
from dynkern.basics.limits import check_range
from dynkern.basics.wording import Option
from dynkern.io.tables import Table
from dynkern.learn import clustering
from dynkern.neighbors.nearest import GRAPH_NEIGHBORS, graph, is_large

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


@public
def cluster(
    self: "Collection",
    *,
    clusters: int | None = None,
    exact: bool = False,
    kernel: str | None = None,
    **options: Unpack[KernelOptions],
) -> Table:
    """Each clip's `cluster`. Number 1 is the largest.

    Args:
        clusters: How many; by default as many as suit.
        exact: Compare all pairs even in a large store, with no shortlist.
        kernel: The name of a kernel; by default the store's own.
    """
    resources, clips = resources_in(options), self._clips
    chosen = choose_kernel(kernel, options, clips.manifest)
    if clusters is not None:
        check_range(Option("clusters"), clusters, 1, len(clips))
    if is_large(len(clips), chosen, exact):
        sketches = clips.models.load(["sketch"])["sketch"]
        near = graph(clips, chosen, GRAPH_NEIGHBORS, resources, sketches)
        found = clustering.cluster_large(near, sketches.astype(np.float32), clusters)
    else:
        found = clustering.cluster(distances(clips, chosen, resources), clusters)
    return Table(["clip", "cluster"], zip(clips.names, found + 1, strict=True))
