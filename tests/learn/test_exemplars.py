import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dynkern.basics.errors import UsageError
from dynkern.learn import exemplars, landmarks

KIND = np.repeat(np.arange(4), [60, 20, 5, 2])
X = np.random.default_rng(0).normal(size=(len(KIND), 4)) + 12 * np.eye(4)[KIND]
D = cdist(X, X)


def test_the_central_clip_has_the_least_sum_of_distances_within_its_cluster():
    sums = (D * (KIND[:, None] == KIND)).sum(axis=1)
    expected = [np.where(kind == KIND, sums, np.inf).argmin() for kind in range(4)]
    assert exemplars.central(landmarks.in_matrix(D), KIND).tolist() == expected


def test_each_pick_is_the_best_next_one_and_small_kinds_get_theirs():
    picked = exemplars.cover(landmarks.in_matrix(D), len(D), 12).tolist()
    assert set(KIND[picked[:4]]) == {0, 1, 2, 3}
    for count in range(12):
        left = [(D[[*picked[:count], clip]].min(axis=0) ** 2).sum() for clip in range(len(D))]
        assert left[picked[count]] == pytest.approx(min(left))


def test_copies_are_picked_once():
    copies = landmarks.in_vectors(X[[0, 0, 70, 70]])
    assert sorted(exemplars.cover(copies, 4, 2)) == [0, 2]
    with pytest.raises(UsageError, match="3 clips cannot be picked from 2 different"):
        exemplars.cover(copies, 4, 3)
