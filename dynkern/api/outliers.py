"""Clips that are unlike the rest of their store, or unlike a store of normal clips."""

from typing import Unpack

import numpy as np

from dynkern.api.base import CollectionBase, Other, read_against
from dynkern.api.choices import choose_kernel, mention_mixed_rates, resources_in
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.io.tables import Table
from dynkern.kernels.base import Kernel
from dynkern.learn.outliers import NORMAL_NEIGHBORS, neighbors_needed, score_against, score_among
from dynkern.neighbors.lists import Neighbors
from dynkern.neighbors.nearest import is_large, nearest, nearest_known, overlapping, overlaps_in
from dynkern.neighbors.sketches import sketches
from dynkern.store.clips import Clips


class OutliersMixin(CollectionBase):
    @public
    def outliers(
        self,
        *,
        against: Other | None = None,
        exact: bool = False,
        kernel: str | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """Every clip with its `score` and its `nearest` other clip, the oddest first.

        A score is a distance to the other clips. It has no fixed threshold: look for a gap.

        Args:
            against: A Collection or a store of normal clips, to measure from instead.
            exact: Compare all pairs even in a large store, with no shortlist.
            kernel: The name of a kernel; by default the store's own.
        """
        resources, clips = resources_in(options), self._clips
        chosen = choose_kernel(kernel, options, clips.manifest)
        normal = clips if against is None else read_against(clips, against)
        if against is None and len(clips) == 1:
            raise UsageError(
                "One clip cannot be odd by itself. Fit more clips, or use ", Option("against"), "."
            )
        mention_mixed_rates(clips, normal)
        if against is None:
            near = _among(clips, chosen, resources, exact)
            scores = score_among(near.distance)
        else:
            near = _against(clips, normal, chosen, resources, exact)
            scores = score_against(near.distance)
        if (near.index < 0).all():
            raise UsageError(
                "Every clip overlaps all those that it would be compared with. Fit more footage."
            )
        if not scores.any():
            log.warning("The clips are identical under this kernel, so none is odder than another.")
        rows = (
            (clips.name(clip), scores[clip], normal.name(first) if first >= 0 else None)
            for clip in np.argsort(-scores, kind="stable")
            for first in near.index[clip, :1]
        )
        return Table(["clip", "score", "nearest"], rows)


def outlier_scores(clips: Clips, D: np.ndarray) -> np.ndarray:
    """The scores that `outliers` gives, from distances that are at hand."""
    return score_among(nearest_known(D, neighbors_needed(len(D)), overlapping(clips)).distance)


def _among(clips: Clips, kernel: Kernel, resources: Resources, exact: bool) -> Neighbors:
    sides = (
        (rough := sketches(clips, kernel), rough) if is_large(len(clips), kernel, exact) else None
    )
    count = neighbors_needed(len(clips))
    return nearest(kernel, clips.models, None, count, resources, sides, overlapping(clips))


def _against(
    clips: Clips, normal: Clips, kernel: Kernel, resources: Resources, exact: bool
) -> Neighbors:
    sides = (
        (sketches(clips, kernel), sketches(normal, kernel))
        if is_large(len(normal), kernel, exact)
        else None
    )
    shared = overlaps_in(clips, normal)
    return nearest(kernel, clips.models, normal.models, NORMAL_NEIGHBORS, resources, sides, shared)
