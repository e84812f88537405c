"""Clips gathered into groups, of which none holds two that must be kept apart."""

import numpy as np


class Groups:
    def __init__(self, apart: np.ndarray) -> None:
        """`apart` (N, 2) gives each clip a range, with itself in it, of clips it must not join."""
        self.apart = apart
        self._number = np.arange(len(apart))  # of each clip's group
        self._members: dict[int, list[int]] = {}  # of the groups of two or more

    def may_join(self, a: int, b: int) -> bool:
        smaller, larger = self._by_size(a, b)
        ranges = self.apart[self._of(smaller)]
        return not any(larger in self._number[start:stop] for start, stop in ranges)

    def join(self, a: int, b: int) -> None:
        """Merge the groups of two clips, if they may be."""
        if self.may_join(a, b):
            smaller, larger = self._by_size(a, b)
            moved = self._members.pop(smaller, [smaller])
            self._number[moved] = larger
            self._members.setdefault(larger, [larger]).extend(moved)

    def leader(self, clip: int) -> int:
        """The clip that stands for this one's group."""
        return int(self._number[clip])

    def leaders(self) -> np.ndarray:
        return np.unique(self._number)

    def all(self) -> list[list[int]]:
        """The groups of two or more, in order of their first clips."""
        return sorted(sorted(members) for members in self._members.values())

    def _of(self, number: int) -> list[int]:
        return self._members.get(number, [number])

    def _by_size(self, a: int, b: int) -> list[int]:
        return sorted((self.leader(b), self.leader(a)), key=lambda number: len(self._of(number)))
