"""Groups of clips that move alike, and clips that stand for the rest."""

from typing import Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_space
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_whole
from dynkern.basics.wording import Option
from dynkern.io.tables import Table
from dynkern.learn import clustering, exemplars, landmarks


class ClusterMixin(CollectionBase):
    @public
    def cluster(
        self,
        *,
        clusters: int | None = None,
        pick: int | None = None,
        exact: bool = False,
        kernel: str | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """Each clip's `cluster`, and that cluster's most `central` clip. Number 1 is the largest.

        Args:
            clusters: The number of clusters. By default it is chosen from the data.
            pick: List only this many clips, which cover the collection, the most useful first. Each
                `covers` the clips that are nearer to it than to any other.
        """
        space = choose_space(self._clips, kernel, options, exact)
        clips, names = space.clips, space.clips.names
        if clusters is not None:
            check_whole(Option("clusters"), clusters, 1, len(clips))
        if pick is not None:
            check_whole(Option("pick"), pick, 1, min(len(clips), exemplars.MAX_PICKED))
            if clusters is not None:
                raise UsageError(
                    "Choose ", Option("clusters"), " or ", Option("pick"), ", not both."
                )
        if space.is_large:
            between = landmarks.in_vectors(space.sketches)
        else:
            between = landmarks.in_matrix(D := space.distances())

        if pick is not None:
            picked = exemplars.cover(between, len(clips), pick)
            nearest = landmarks.nearest(between, len(clips), picked, 1).index[:, 0]
            covers = np.bincount(nearest, minlength=pick)
            return Table(["clip", "covers"], zip(map(clips.name, picked), covers, strict=True))
        if space.is_large:
            found = clustering.cluster_large(space.graph(), space.sketches, clusters)
        else:
            found = clustering.cluster(D, clusters)
        central = (names[clip] for clip in exemplars.central(between, found)[found])
        return Table(["clip", "cluster", "central"], zip(names, found + 1, central, strict=True))
