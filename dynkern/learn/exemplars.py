"""Clips that stand for others: each cluster's most central one, and a few that cover them all."""

import heapq

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.basics.errors import UsageError
from dynkern.learn import landmarks

MAX_PICKED = 2000
_LANDMARKS = 4000


def central(between: landmarks.Between, clusters: np.ndarray) -> np.ndarray:
    """For each cluster, the clip with the least sum of distances to the rest, or to a sample."""
    found = []
    for cluster in range(clusters.max() + 1):
        members = np.flatnonzero(clusters == cluster)
        some = members[landmarks.sample(len(members), _LANDMARKS)]
        blocks = slices(len(members), landmarks.BLOCK_DISTANCES // len(some))
        sums = np.concatenate([between(members[rows], some).sum(axis=1) for rows in blocks])
        found.append(members[sums.argmin()])
    return np.array(found)


def cover(between: landmarks.Between, total: int, count: int) -> np.ndarray:
    """`count` clips, each of which most lowers the squared distances to the nearest one picked.

    So the first few also cover the collection, and no two are exact copies.
    """
    candidates, D = landmarks.choose(between, total, _LANDMARKS)
    if count > len(D):
        raise UsageError(
            f"{count:,} clips cannot be picked from {len(D):,} different ones. "
            f"Ask for {len(D):,} or fewer."
        )
    costs = D**2
    picked = [int(costs.sum(axis=1).argmin())]
    least = costs[picked[0]]
    # A clip's gain only falls as others are picked, so an old gain is a bound on the present one.
    bounds = [(-np.inf, clip) for clip in range(len(D)) if clip != picked[0]]
    while len(picked) < count:
        _, clip = heapq.heappop(bounds)
        entry = -float(np.maximum(least - costs[clip], 0).sum()), clip
        if bounds and entry > bounds[0]:
            heapq.heappush(bounds, entry)
        else:
            picked.append(clip)
            least = np.minimum(least, costs[clip])
    return candidates[picked]
