"""How well distances agree with labels, when no clip is judged by a clip of its own group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.learn import classification, landmarks

_FOLDS = 10


@dataclass(frozen=True)
class Scores:
    """Scores from 0 to 1, and each clip's predicted label."""

    nearest: float  # accuracy of the nearest clip in any other group
    svm: float  # accuracy of the SVM, averaged over the folds
    mean_average_precision: float
    nearest_labels: list[str]
    svm_labels: list[str]


def evaluate(
    D: np.ndarray, labels: Sequence[str], groups: Sequence[str | None] | None = None
) -> Scores:
    """Score the distances D between labelled clips. A clip with no group is a group alone."""
    classes, codes = classification.encode(labels)
    landmarks.require_variety(D, "an evaluation")
    group = _group_codes([None] * len(D) if groups is None else groups)
    if not group.any():
        raise UsageError(
            "All labelled clips are in one group, so none can be held out. "
            "Label clips from more files, or give at least two values in the group column."
        )
    nearest, precisions = _retrieve(D, codes, group)
    if not precisions:
        raise UsageError(
            "No label occurs in two groups, so no held-out clip could be labelled rightly. "
            "Label more clips of each class; windows of one file count as one group."
        )
    predicted, accuracy = _cross_validate(D, codes, group)
    return Scores(
        nearest=float(np.mean(nearest == codes)),
        svm=accuracy,
        mean_average_precision=float(np.mean(precisions)),
        nearest_labels=[classes[code] for code in nearest],
        svm_labels=[classes[code] for code in predicted],
    )


def _group_codes(groups: Sequence[str | None]) -> np.ndarray:
    named = {name: code for code, name in enumerate(sorted({g for g in groups if g is not None}))}
    codes = [len(named) + row if name is None else named[name] for row, name in enumerate(groups)]
    return np.unique(codes, return_inverse=True)[1]


def _retrieve(
    D: np.ndarray, codes: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, list[float]]:
    """Each clip's nearest class, and the average precision of each that has a match to find."""
    nearest, precisions = np.empty_like(codes), []
    for row in range(len(D)):
        others = group != group[row]
        distances, found = D[row, others], codes[others]
        nearest[row] = found[distances.argmin()]
        matches = np.sort(distances[found == codes[row]])
        if len(matches):
            # Tied clips are retrieved together, so their order earns nothing.
            right = np.searchsorted(matches, matches, side="right")
            retrieved = np.searchsorted(np.sort(distances), matches, side="right")
            precisions.append(float(np.mean(right / retrieved)))
    return nearest, precisions


def _cross_validate(
    D: np.ndarray, codes: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, float]:
    width = classification.kernel_width(D)
    predicted, accuracies = np.empty_like(codes), []
    for test in _folds(codes, group):
        train = np.setdiff1d(np.arange(len(D)), test)
        if np.ptp(codes[train]) == 0:
            predicted[test] = codes[train[0]]
        else:
            K = classification.gaussian(D[np.ix_(train, train)], width)
            machine = classification.train_svm(K, codes[train])
            del K
            K_test = classification.gaussian(D[np.ix_(test, train)], width)
            predicted[test] = machine.predict(K_test)
        accuracies.append(np.mean(predicted[test] == codes[test]))
    return predicted, float(np.mean(accuracies))


def _folds(codes: np.ndarray, group: np.ndarray) -> Iterator[np.ndarray]:
    """The clips that are held out in turn."""
    from sklearn.model_selection import GroupKFold

    count = min(_FOLDS, group.max() + 1)
    if group.max() + 1 == len(group):
        # No two clips share a group: deal each class evenly, so that no fold takes all of one.
        dealt = np.argsort(codes, kind="stable")
        return (dealt[fold::count] for fold in range(count))
    return (test for _, test in GroupKFold(count).split(codes, groups=group))
