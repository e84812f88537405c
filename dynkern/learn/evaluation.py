"""How well distances agree with labels, on clips that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.learn import classification, landmarks
from dynkern.learn.protocol import Protocol


@dataclass(frozen=True)
class Scores:
    """What each tested clip was taken for. Classes are positions in `classes`."""

    classes: list[str]
    truth: np.ndarray
    by_nearest: np.ndarray  # the class of the nearest clip that may judge it
    by_svm: np.ndarray
    average_precision: np.ndarray  # NaN where no judge is of its class
    fold: np.ndarray

    @property
    def nearest(self) -> float:
        return float(np.mean(self.by_nearest == self.truth))

    @property
    def svm(self) -> float:
        """Accuracy, averaged over the folds."""
        return float(self.fold_accuracies(self.by_svm).mean())

    @property
    def mean_average_precision(self) -> float:
        return float(np.nanmean(self.average_precision))

    def fold_accuracies(self, predicted: np.ndarray) -> np.ndarray:
        return np.bincount(self.fold, predicted == self.truth) / np.bincount(self.fold)

    def spread(self, predicted: np.ndarray) -> float | None:
        """The standard deviation of the folds' accuracies."""
        accuracies = self.fold_accuracies(predicted)
        return float(accuracies.std(ddof=1)) if len(accuracies) > 1 else None

    def recall(self, predicted: np.ndarray, code: int) -> float | None:
        """The share of a class's clips that were taken for it."""
        return _mean(predicted[self.truth == code] == code)

    def precision(self, predicted: np.ndarray, code: int) -> float | None:
        """The share of the clips taken for a class that are of it."""
        return _mean(self.truth[predicted == code] == code)

    def class_average_precision(self, code: int) -> float | None:
        own = self.average_precision[self.truth == code]
        return _mean(own[~np.isnan(own)])

    @property
    def nearest_labels(self) -> list[str]:
        return self.labels(self.by_nearest)

    def labels(self, codes: np.ndarray) -> list[str]:
        return [self.classes[code] for code in codes]


def evaluate(
    D: np.ndarray, labels: Sequence[str], groups: Sequence[str | None] | None = None
) -> Scores:
    """Score the distances D between labelled clips. No clip is judged by one of its own group."""
    codes = classification.encode(labels)[1]
    landmarks.require_variety(D, "an evaluation")
    return score(Protocol.by_groups(codes, groups or [None] * len(D)), D, labels)


def score(protocol: Protocol, D: np.ndarray, labels: Sequence[str]) -> Scores:
    """Score the distances D between labelled clips by any protocol."""
    classes, codes = classification.encode(labels)
    tested = protocol.tested
    nearest, precisions = _retrieve(D, codes, protocol)
    if np.isnan(precisions).all():
        raise UsageError(
            "No label occurs in two groups or splits, so no held-out clip could be labelled "
            "rightly. Label more clips of each class; windows of one file count as one group."
        )
    known = D if protocol.judges.all() else D[np.ix_(protocol.judges, protocol.judges)]
    landmarks.require_variety(known, "an evaluation")
    width = classification.kernel_width(known)
    predicted, fold = np.empty_like(codes), np.empty_like(codes)
    for number, (train, test) in enumerate(protocol.folds):
        predicted[test], fold[test] = _svm(D, codes, train, test, width), number
    return Scores(classes, codes[tested], nearest, predicted[tested], precisions, fold[tested])


def _retrieve(
    D: np.ndarray, codes: np.ndarray, protocol: Protocol
) -> tuple[np.ndarray, np.ndarray]:
    """Each tested clip's nearest class, and its average precision."""
    tested = protocol.tested
    nearest, precisions = np.empty_like(tested), np.full(len(tested), np.nan)
    for at, clip in enumerate(tested):
        others = protocol.judges & (protocol.side != protocol.side[clip])
        distances, found = D[clip, others], codes[others]
        nearest[at] = found[distances.argmin()]
        matches = np.sort(distances[found == codes[clip]])
        if len(matches):
            # Tied clips are retrieved together, so their order earns nothing.
            right = np.searchsorted(matches, matches, side="right")
            retrieved = np.searchsorted(np.sort(distances), matches, side="right")
            precisions[at] = np.mean(right / retrieved)
    return nearest, precisions


def _svm(
    D: np.ndarray, codes: np.ndarray, train: np.ndarray, test: np.ndarray, width: float
) -> np.ndarray:
    if np.ptp(codes[train]) == 0:
        return np.full(len(test), codes[train[0]])
    K = classification.gaussian(D[np.ix_(train, train)], width)
    machine = classification.train_svm(K, codes[train])
    return machine.predict(classification.gaussian(D[np.ix_(test, train)], width))


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


def score_without_leaks(
    protocol: Protocol, D: np.ndarray, labels: Sequence[str], units: np.ndarray
) -> tuple[float, float, float] | None:
    """Both accuracies and the mean average precision, where no clip judges one of its own unit.

    None if that leaves no tested clip a judge of its own class.
    """
    codes = classification.encode(labels)[1]
    if not (parted := protocol.parting(codes, units)):
        return None
    if np.isnan(_retrieve(D, codes, parted)[1]).all():
        return None
    scores = score(parted, D, labels)
    # The turns of one test set differ in size, so they are pooled and not averaged.
    svm = scores.svm if protocol.judges.all() else float(np.mean(scores.by_svm == scores.truth))
    return scores.nearest, svm, scores.mean_average_precision
