"""All distances as one picture."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.choices import (
    resources_in,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.labels import label_clips
from dynkern.api.matrices import distances, named_or_current
from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_choice
from dynkern.basics.wording import Option
from dynkern.io.labels import LabelSource
from dynkern.io.outputs import output_path
from dynkern.kernels.table import title
from dynkern.learn import clustering
from dynkern.render.figures import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


@public
def heatmap(
    self: "Collection",
    *,
    output: PathLike = "heatmap.png",
    sort: str = "name",
    labels: LabelSource | None = None,
    kernel: str | None = None,
    **options: Unpack[KernelOptions],
) -> None:
    """Draw the current distances, dark where clips are close.

    Args:
        output: A .png, .svg or .pdf file.
        sort: "name" or "cluster".
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        kernel: Draw this kernel's distances instead.
    """
    from dynkern.render.heatmap import draw_heatmap

    check_choice(Option("sort"), sort, ("name", "cluster"))
    clips, resources = self._clips, resources_in(options)
    chosen = named_or_current(clips, kernel, options)
    path = output_path(output, PICTURE_SUFFIXES, clips, options.get("weight"))
    marks = label_clips(clips, labels).labels if labels is not None else None
    D, names = distances(clips, chosen, resources, keep=kernel is None), clips.names
    if sort == "cluster" and len(D) > 2 and D.any():
        order = clustering.leaf_order(D, clustering.cluster(D))
        D, names = D[np.ix_(order, order)], [names[i] for i in order]
        marks = marks and [marks[i] for i in order]
    draw_heatmap(path, D, names, labels=marks, title=f"Distances by {title(chosen)}")
