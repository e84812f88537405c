"""Choosing a test set that has its share of each class, and parts no clips that belong together."""

from collections import Counter

import numpy as np

TRIED_UNITS = 20_000  # in all the attempts together, so that few units get many attempts
MAX_ATTEMPTS = 100


def choose_test(classes: np.ndarray, units: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask of the test clips. Both arrays hold codes from 0, and a unit stays on one side."""
    held = [Counter[int]() for _ in range(units.max() + 1)]
    for code, unit in zip(classes.tolist(), units.tolist(), strict=True):
        held[unit][code] += 1
    random, sizes = np.random.default_rng(seed), np.bincount(classes).tolist()
    attempts = (
        _Attempt(sizes, share).settle(held, random.permutation(len(held)).tolist())
        for _ in range(np.clip(TRIED_UNITS // len(held), 1, MAX_ATTEMPTS))
    )
    best = min(attempts, key=lambda attempt: round(attempt.cost, 6))
    return np.isin(units, list(best.tested))


class _Attempt:
    """Moves one unit at a time to the other side, for as long as that improves the balance."""

    def __init__(self, sizes: list[int], share: float) -> None:
        self.sizes, self.total, self.share = sizes, sum(sizes), share
        self.tested: set[int] = set()
        self.counts, self.count = [0] * len(sizes), 0  # of test clips, by class and in all
        self.cost = 0.0  # against that of an empty test set

    def settle(self, held: list[Counter[int]], order: list[int]) -> "_Attempt":
        while sum(self._move(unit, held[unit]) for unit in order):
            pass
        return self

    def _move(self, unit: int, own: Counter[int]) -> bool:
        sign = -1 if unit in self.tested else 1
        count = self.count + sign * own.total()
        change = self._cost(count, self.total) - self._cost(self.count, self.total)
        for code, clips in own.items():
            now, size = self.counts[code], self.sizes[code]
            change += self._cost(now + sign * clips, size) - self._cost(now, size)
        if change > -1e-9:
            return False
        self.tested ^= {unit}
        self.count, self.cost = count, self.cost + change
        for code, clips in own.items():
            self.counts[code] += sign * clips
        return True

    def _cost(self, tested: int, size: int) -> float:
        """Above all a class is trained on, then it is tested, and then it has the right share."""
        missing = 4 * self.total if tested == size else size if tested == 0 else 0
        return missing + (tested - self.share * size) ** 2 / size
