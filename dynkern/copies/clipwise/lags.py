"""The shifts in time at which two clips can meet, and how well they do at each."""

from collections.abc import Sequence

import numpy as np

from dynkern.copies.clipwise.tracks import TINY, Outline

FEWEST_MET = 40  # frames, for samples to stand for the time between them


class Lags:
    """Every shift in time between two outlines, in steps of the faster one.

    Each pair of frames votes for the lag that would bring the two together, so timestamps may be
    uneven and have gaps.
    """

    def __init__(self, a: Outline, b: Outline, least_share: float) -> None:
        self.step, self.origin = min(a.step, b.step), a.times[0] - b.times[0]
        apart = (a.times - a.times[0])[:, None] - (b.times - b.times[0])
        votes = np.rint(apart / self.step).astype(np.intp)
        first, last = votes[0, -1], votes[-1, 0]
        if last - first < 10 * votes.size:
            self.steps, self.votes = np.arange(first, last + 1), votes - first
        else:  # across long gaps, most lags have no vote
            self.steps, self.votes = np.unique(votes, return_inverse=True)
        self.together = int(self.votes[0, 0])  # the lag at which both begin at once
        self.share = np.minimum(self._shares(a, b), 1)  # of the shorter clip, that meets the other
        self.allowed = self.share >= least_share

    def _shares(self, a: Outline, b: Outline) -> np.ndarray:
        counts = self._sums(None)
        shares = counts * max(a.step, b.step) / min(len(c.times) * c.step for c in (a, b))
        spans = [c.times[-1] - c.times[0] for c in (a, b)]
        if min(spans[0] / a.step / len(a.times), spans[1] / b.step / len(b.times)) < 1.2:
            return shares
        # Samples of long files meet only here and there, so go by how widely that is spread.
        times = np.tile(b.times - b.times[0], len(a.times))
        mean, square = (self._sums(times**n) / np.maximum(counts, 1) for n in (1, 2))
        spread = np.sqrt(12 * np.maximum(square - mean**2, 0)) / min(spans)
        return np.maximum(shares, spread * (counts >= FEWEST_MET))

    def seconds(self, lag: int) -> float:
        """A time in the first clip, less the same moment's time in the second."""
        return float(self.origin + self.steps[lag] * self.step)

    def pairs(self, lag: int) -> tuple[np.ndarray, ...]:
        return np.nonzero(self.votes == lag)

    def correlations(self, variants: Sequence[np.ndarray], b: np.ndarray) -> np.ndarray:
        """For each variant of the first clip's values, all of one norm, the cosine at each lag."""
        B = b.reshape(len(b), -1).astype(np.float32)
        flats = [a.reshape(len(a), -1).astype(np.float32) for a in variants]
        first = self._sums(np.repeat(np.square(flats[0]).sum(axis=1), len(B)))
        second = self._sums(np.tile(np.square(B).sum(axis=1), len(flats[0])))
        products = np.stack([self._sums((A @ B.T).ravel()) for A in flats])
        return products / np.sqrt(first * second + TINY)

    def mean_squares(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """The mean squared difference of the rows that meet at each lag."""
        squares = np.square(A).sum(axis=1)[:, None] + np.square(B).sum(axis=1) - 2 * A @ B.T
        return self._sums(squares.clip(0).ravel()) / np.maximum(self._sums(None), 1) / A.shape[1]

    def best(self, correlations: np.ndarray) -> int:
        """The likeliest lag. A short overlap correlates more by chance, so it counts for less."""
        return int(np.argmax(np.where(self.allowed, correlations * self.share**0.2, -np.inf)))

    def _sums(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.votes.ravel(), values)
