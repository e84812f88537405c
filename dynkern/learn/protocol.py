"""Which clips are held out, and which clips judge them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dynkern.basics.errors import UsageError

_FOLDS = 10


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Protocol:
    folds: list[Fold]
    side: np.ndarray  # for each clip; it is never judged by a clip on its own side
    judges: np.ndarray  # a mask of the clips that may be retrieved

    @classmethod
    def by_groups(cls, codes: np.ndarray, groups: Sequence[str | None]) -> Self:
        """Hold out whole groups in turn, in up to ten folds."""
        from sklearn.model_selection import GroupKFold

        group = group_codes(groups)
        if not group.any():
            raise UsageError(
                "All labelled clips are in one group, so none can be held out. "
                "Label clips from more files, or give at least two values in the group column."
            )
        count, clips = min(_FOLDS, group.max() + 1), np.arange(len(codes))
        if group.max() + 1 == len(group):
            # No two clips share a group: deal each class evenly, so that no fold takes all of one.
            dealt = np.argsort(codes, kind="stable")
            tests = [dealt[fold::count] for fold in range(count)]
        else:
            tests = [test for _, test in GroupKFold(count).split(codes, groups=group)]
        folds = [Fold(np.setdiff1d(clips, test), test) for test in tests]
        return cls(folds, group, np.ones(len(codes), bool))

    @classmethod
    def by_split(cls, train: np.ndarray, test: np.ndarray) -> Self:
        """Judge the clips of one mask by those of another, whatever their groups."""
        return cls([Fold(np.flatnonzero(train), np.flatnonzero(test))], train.astype(int), train)

    def parting(self, codes: np.ndarray, units: np.ndarray) -> "Protocol | None":
        """The same test, with no clip judged by one of its own unit. None if no judge is left."""
        if self.judges.all():
            return self.by_groups(codes, list(map(str, units))) if units.any() else None
        # The test clips take turns, so that each turn gives up only some of the training clips.
        tested, train = self.tested, np.flatnonzero(self.judges)
        leaking = np.intersect1d(units[tested], units[train])
        turns = np.where(np.isin(units, leaking), 1 + np.searchsorted(leaking, units) % _FOLDS, 0)
        tests = (tested[turns[tested] == turn] for turn in np.unique(turns[tested]))
        folds = [Fold(train[~np.isin(units[train], units[test])], test) for test in tests]
        return Protocol(folds, units, self.judges) if all(len(f.train) for f in folds) else None

    @property
    def tested(self) -> np.ndarray:
        return np.sort(np.concatenate([fold.test for fold in self.folds]))


def group_codes(groups: Sequence[str | None]) -> np.ndarray:
    """Numbers from 0. A clip with no group is a group alone."""
    named = {name: code for code, name in enumerate(sorted({g for g in groups if g is not None}))}
    codes = [len(named) + row if name is None else named[name] for row, name in enumerate(groups)]
    return np.unique(codes, return_inverse=True)[1]


def can_be_judged(codes: np.ndarray, group: np.ndarray, judges: np.ndarray) -> np.ndarray:
    """For each clip, whether a judge shows what its class is like. No group judges itself."""
    pairs = np.unique(np.column_stack([codes, group])[judges], axis=0)
    groups_of_class = np.bincount(pairs[:, 0], minlength=codes.max() + 1)
    return groups_of_class[codes] > judges  # a judge's own group is one of those
