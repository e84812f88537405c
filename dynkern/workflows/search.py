"""The stored clips nearest to a query."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dynkern.limits import check_range
from dynkern.store.store import Place
from dynkern.tables import Table
from dynkern.workflows import common
from dynkern.workflows.common import PathLike
from dynkern.workflows.nearest import nearest


def search(
    queries: PathLike | Iterable[PathLike],
    *,
    store: Place = None,
    k: int = 10,
    exact: bool = False,
    kernel: str = "blend",
    **options: Any,
) -> Table:
    """The k clips nearest to each query."""
    check_range("-k", k, 1, 100_000)
    resources, clips = common.take_resources(options), common.read_clips(store)
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    names = common.as_names(queries)
    own = np.array([clips.find_one(name) for name in names])
    near = nearest(
        chosen, clips.models[own], clips.models, k, resources, None, own[:, None] + [0, 1]
    )
    rows = [
        (name, rank, clips.name(clip), distance)
        for name, index, distances in zip(names, near.index, near.distance, strict=True)
        for rank, (clip, distance) in enumerate(zip(index, distances, strict=True), 1)
        if np.isfinite(distance)
    ]
    return Table(["query", "rank", "clip", "distance"], rows)
