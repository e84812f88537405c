"""Clips that are unlike the rest of their store, or unlike a store of normal clips."""

from typing import Unpack

import numpy as np

from dynkern.api.base import CollectionBase, Other
from dynkern.api.choices import choose_space, mention_mixed_rates, space_against
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.io.tables import Table
from dynkern.learn.outliers import scores_against, scores_among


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
        """
        space = choose_space(self._clips, kernel, options, exact)
        clips = space.clips
        other = space if against is None else space_against(space, against, exact)
        normal = other.clips
        if against is None and len(clips) == 1:
            raise UsageError(
                "One clip cannot be odd by itself. Fit more clips, or use ", Option("against"), "."
            )
        mention_mixed_rates(space.kernel, clips, normal)
        scores, near = scores_among(space) if against is None else scores_against(clips, other)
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
