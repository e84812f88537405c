"""All distances as one picture."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import current_space
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_choice
from dynkern.basics.text import natural_key
from dynkern.basics.wording import Option
from dynkern.io.labels import LabelSource, label_clips
from dynkern.io.outputs import output_path
from dynkern.kernels import table as kernels
from dynkern.learn import clustering
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class HeatmapMixin(CollectionBase):
    @public
    def heatmap(
        self,
        *,
        output: PathLike | None = None,
        sort: str = "name",
        labels: LabelSource | None = None,
        kernel: str | None = None,
        ax: "Axes | None" = None,
        title: str | None = None,
        figsize: tuple[float, float] | None = None,
        dpi: float | None = None,
        **options: Unpack[KernelOptions],
    ) -> "Axes":
        """Draw the current distances, dark where clips are close, and return the axes.

        Args:
            output: A .png, .svg or .pdf file.
            sort: "name", which is the clips' own order; "cluster"; or "label".
            kernel: Draw this kernel's distances instead.
            ax: Axes to draw in. With neither `ax` nor `output`, pyplot makes a new figure.
        """
        from dynkern.render.heatmap import draw_heatmap

        check_choice(Option("sort"), sort, ("name", "cluster", "label"))
        if sort == "label" and labels is None:
            raise UsageError(Option("sort", "label"), " needs labels. Give ", Option("labels"), ".")
        space = current_space(self._clips, kernel, options)
        clips = space.clips
        inputs = clips, labels, options.get("weight")
        path = output_path(output, PICTURE_SUFFIXES, *inputs) if output else None
        canvas = Canvas(path, ax, title, figsize, dpi)
        marks = label_clips(self._clips, labels, kept=clips).labels if labels is not None else None
        D, names = space.distances(keep=kernel is None), clips.names
        if (order := _order(sort, D, marks)) is not None:
            D, names = D[np.ix_(order, order)], [names[i] for i in order]
            marks = marks and [marks[i] for i in order]
        heading = f"Distances by {kernels.title(space.kernel)}"
        return draw_heatmap(canvas, D, names, labels=marks, title=heading)


def _order(sort: str, D: np.ndarray, labels: list[str | None] | None) -> np.ndarray | None:
    if sort == "label" and labels:
        keys = [(label is None, natural_key(label or "")) for label in labels]
        return np.array(sorted(range(len(D)), key=keys.__getitem__))
    if sort == "cluster" and len(D) > 2 and D.any():
        return clustering.leaf_order(D, clustering.cluster(D))
    return None
