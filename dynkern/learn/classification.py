"""Labels for new clips, from their distances to labelled ones."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.basics.errors import UsageError
from dynkern.basics.text import printable
from dynkern.learn import landmarks
from dynkern.neighbors.lists import Neighbors

MAX_SVM_CLASSES = 1000  # there is one machine for each pair of classes
_PENALTY = 100  # the SVM's C
# With these two, the mean confidence on real footage is close to the accuracy.
_VOTE_POWER = 8
_MARGIN_SLOPE = 6.0


def vote(near: Neighbors, labels: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The label that each clip's `near` labelled clips vote for, and its share of the vote.

    `near.index` points into `labels`. A vote's weight falls steeply with distance, so the
    nearest clip decides unless several others are almost as near.
    """
    classes, codes = encode(labels)
    distance, votes = near.distance, codes[near.index]
    ratio = np.divide(distance[:, :1], distance, out=np.ones(distance.shape), where=distance > 0)
    weights = ratio**_VOTE_POWER
    support = np.stack(
        [(weights * (votes == votes[:, [rank]])).sum(axis=1) for rank in range(votes.shape[1])],
        axis=1,
    )
    winners = votes[np.arange(len(votes)), support.argmax(axis=1)]
    return [classes[code] for code in winners], support.max(axis=1) / weights.sum(axis=1)


def svm(
    D_train: np.ndarray, labels: Sequence[str], D_test: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Labels and confidences for the rows of D_test (M, N), from N labelled clips D_train apart.

    Each class scores a sigmoid of its worst margin against another, and the confidence is the
    winner's share. That needs no held-out clips, so one example of a class will do.
    """
    classes, codes = encode(labels)
    landmarks.require_variety(D_train, "an SVM")
    width = kernel_width(D_train)
    machine = train_svm(gaussian(D_train, width), codes)
    winners, confidence = np.empty(len(D_test), dtype=int), np.empty(len(D_test))
    for rows in slices(
        len(D_test), landmarks.BLOCK_DISTANCES // max(len(codes), len(classes) ** 2)
    ):
        K = gaussian(D_test[rows], width)
        winners[rows] = machine.predict(K)
        shares = _shares(machine.decision_function(K), len(classes))
        confidence[rows] = shares[np.arange(len(K)), winners[rows]]
    return [classes[code] for code in winners], confidence


def encode(labels: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The classes in order, at least two, and each label's position among them."""
    classes = sorted(set(labels))
    if not classes:
        raise UsageError("No clip has a label. Label clips of at least two classes.")
    if len(classes) == 1:
        raise UsageError(
            f"Every labelled clip is '{printable(str(classes[0]))}', so there is nothing to "
            "tell apart. Label clips of at least two classes."
        )
    position = {label: code for code, label in enumerate(classes)}
    return classes, np.array([position[label] for label in labels])


def kernel_width(D: np.ndarray) -> float:
    """The median distance between clips that differ."""
    return float(np.median(D[D > 0], overwrite_input=True))


def gaussian(D: np.ndarray, width: float) -> np.ndarray:
    """exp(-(D / width)²), in one new array."""
    K = np.divide(D, width, dtype=np.float64)
    np.square(K, out=K)
    return np.exp(np.negative(K, out=K), out=K)


def train_svm(K: np.ndarray, codes: np.ndarray) -> Any:
    from sklearn.svm import SVC

    if (count := len(np.unique(codes))) > MAX_SVM_CLASSES:
        raise UsageError(
            f"There are {count:,} classes, and an SVM takes at most {MAX_SVM_CLASSES:,}. "
            "Merge some labels."
        )
    with warnings.catch_warnings():
        # With one example of each class, scikit-learn suspects a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
        return SVC(C=_PENALTY, kernel="precomputed", decision_function_shape="ovo").fit(K, codes)


def _shares(decisions: np.ndarray, count: int) -> np.ndarray:
    from scipy.special import log_expit, softmax

    if count == 2:
        decisions = -decisions[:, None]  # only here does a positive value mean the later class
    first, second = np.triu_indices(count, 1)
    margins = np.full((len(decisions), count, count), np.inf)
    margins[:, first, second], margins[:, second, first] = decisions, -decisions
    return softmax(log_expit(_MARGIN_SLOPE * margins.min(axis=2)), axis=1)
