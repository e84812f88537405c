"""Clips under a kernel: their distances, and their nearest clips, exactly or by a shortlist."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dynkern.basics.limits import MAX_DENSE_CLIPS
from dynkern.compute import matrices, reducers
from dynkern.compute.reducers import least
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.neighbors.lists import Neighbors
from dynkern.neighbors.shortlist import rerank, shortlist
from dynkern.store.clips import Clips
from dynkern.store.given import told_apart_by_vectors

LARGE_CLIPS = 2000  # Past this, a shortlist is several times quicker than all pairs.
SHORTLIST_CLIPS = 96  # the fewest candidates for a clip; the blend compares 16 at a time
GRAPH_NEIGHBORS = 15


@dataclass(frozen=True)
class ClipSpace:
    clips: Clips
    kernel: Kernel
    resources: Resources
    is_large: bool = False  # so that only a shortlist of each clip's candidates is compared

    @classmethod
    def of(cls, clips: Clips, kernel: Kernel, resources: Resources, exact: bool = False) -> Self:
        """With a shortlist if the clips are many and the kernel has a sketch, unless `exact`.

        Clips that lack a given vector are left out if the kernel needs one.
        """
        if kernel.uses_vectors and clips.vector_digests is None:
            clips = told_apart_by_vectors(clips)
        # A partial sketch misses neighbours, so it serves only where no matrix would fit.
        most = MAX_DENSE_CLIPS if any(part.is_partial for part in kernel.sketch) else LARGE_CLIPS
        is_large = bool(kernel.sketch) and len(clips) > most and not exact
        return cls(clips, kernel, resources, is_large)

    def subset(self, rows: np.ndarray) -> Self:
        return replace(self, clips=self.clips.subset(rows))

    def distances(self, rows: np.ndarray | None = None, *, keep: bool = False) -> np.ndarray:
        """Between all the clips, or those at `rows`. `keep` makes them the current matrix."""
        if rows is not None and len(rows) < len(self.clips):
            return reducers.finished(self.kernel, self.clips.models[rows], None, self.resources)
        return matrices.distances(self.clips, self.kernel, self.resources, keep=keep)

    @cached_property
    def sketches(self) -> np.ndarray:
        """A short vector for each clip (N, d), whose Euclidean distances are like the kernel's."""
        models, parts = self.clips.models, []
        for part in self.kernel.sketch:
            if part.cache and len(models) > LARGE_CLIPS:
                rows = models.condensed(part.array, part.convert, part.cache)
            else:
                rows = part.convert(models.load([part.array])[part.array])
            parts.append(rows if part.scale == 1 else part.scale * rows)
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def nearest(
        self, k: int, queries: Clips | None = None, excluded: np.ndarray | None = None
    ) -> Neighbors:
        """The k nearest of these clips to each query, or else to each of themselves.

        `excluded` (Q, 2) gives each query a range of clips to pass over. Where that leaves too few,
        the distance is infinite.
        """
        asking = self if queries is None else replace(self, clips=queries)
        sides = asking.clips.models, None if queries is None else self.clips.models
        if not self.is_large:
            return Neighbors(*reducers.nearest(self.kernel, *sides, k, self.resources, excluded))
        count = max(SHORTLIST_CLIPS, 3 * k)
        candidates = shortlist(asking.sketches, self.sketches, count, self.resources, excluded)
        found = rerank(self.kernel, *sides, candidates, self.resources)
        return Neighbors(*least(candidates, found, k))

    def graph(self) -> Neighbors:
        """Each clip's nearest few others, which maps and clusters of many clips are built on."""
        itself = np.arange(len(self.clips))[:, None] + [0, 1]
        return self.nearest(min(GRAPH_NEIGHBORS, len(self.clips) - 1), excluded=itself)
