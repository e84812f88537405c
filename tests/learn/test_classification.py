import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from dynkern.basics.errors import UsageError
from dynkern.learn.classification import svm, vote
from dynkern.learn.evaluation import evaluate
from dynkern.neighbors.lists import Neighbors


def overlapping(total, classes):
    rng = np.random.default_rng(0)
    kind = rng.permutation(total) % classes
    return rng.normal(size=(total, 6)) + 2.5 * np.eye(6)[kind], np.array(list("fedcba"))[kind]


def reference_svm(X):
    return SVC(C=100, gamma=np.median(pdist(X)) ** -2)


def by_vote(D_train, labels, D_test):
    return vote(Neighbors.of(D_test, 10, square=False), labels)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_is_an_rbf_svm_on_the_vectors(classes):
    X, y = overlapping(120, classes)
    predicted, _ = svm(cdist(X[:60], X[:60]), list(y[:60]), cdist(X[60:], X[:60]))
    assert predicted == list(reference_svm(X[:60]).fit(X[:60], y[:60]).predict(X[60:]))


@pytest.mark.parametrize("classify", [svm, by_vote])
@pytest.mark.parametrize("classes", [2, 4])
def test_confidence_tells_right_from_wrong(classify, classes):
    X, y = overlapping(800, classes)
    predicted, confidence = classify(cdist(X[:80], X[:80]), list(y[:80]), cdist(X[80:], X[:80]))
    right = predicted == y[80:]
    assert abs(confidence.mean() - right.mean()) < 0.12
    assert roc_auc_score(right, confidence) > 0.75


@pytest.mark.parametrize("classify", [svm, by_vote])
def test_one_example_of_each_class_will_do(classify):
    known, new = np.array([[0.0], [10]]), np.array([[0.0], [9], [5.001]])
    predicted, confidence = classify(cdist(known, known), ["b", "a"], cdist(new, known))
    assert predicted == ["b", "a", "a"]
    np.testing.assert_allclose(confidence, [1, 1, 0.5], atol=0.01)


def test_several_near_clips_outvote_the_nearest_but_not_a_copy():
    near = Neighbors(np.array([[0, 1, 2]] * 2), np.array([[1, 1.01, 1.01], [0, 0.01, 0.01]]))
    assert vote(near, ["a", "b", "b"])[0] == ["b", "a"]


def test_scores_are_scikit_learns():
    X, y = overlapping(90, 3)
    groups = np.array([f"g{row % 13}" for row in range(90)])
    scores = evaluate(cdist(X, X), list(y), list(groups))
    nearest = cross_val_predict(KNeighborsClassifier(1), X, y, groups=groups, cv=LeaveOneGroupOut())
    folds = cross_val_score(reference_svm(X), X, y, groups=groups, cv=GroupKFold(10))
    assert scores.labels(scores.by_nearest) == list(nearest)
    assert scores.nearest == np.mean(nearest == y)
    assert scores.svm == pytest.approx(folds.mean())


def test_average_precision_is_scikit_learns_even_with_ties():
    X, y = overlapping(30, 3)
    D, groups = cdist(X, X).round(), np.arange(30) % 4
    others = groups[:, None] != groups
    each = [average_precision_score(y[o] == y[row], -D[row, o]) for row, o in enumerate(others)]
    scores = evaluate(D, list(y), list(map(str, groups)))
    assert scores.mean_average_precision == pytest.approx(np.mean(each))


def test_without_groups_no_fold_takes_a_whole_class():
    x = np.arange(20) % 10 + np.arange(20) / 1000  # ten classes of two, ten rows apart
    scores = evaluate(np.abs(x[:, None] - x), list("abcdefghij" * 2))
    assert (scores.nearest, scores.mean_average_precision) == (1, 1)
    assert scores.svm > 0.5


def test_a_fold_may_leave_one_class_to_train_on():
    x = np.array([0, 1, 9.0])
    assert evaluate(np.abs(x[:, None] - x), ["a", "a", "b"]).by_svm.tolist() == [0] * 3


@pytest.mark.parametrize(
    ("scale", "labels", "groups", "cause"),
    [
        (1, "aaaa", None, "Every labelled clip is 'a'"),
        (0, "aabb", None, "All 4 clips are identical"),
        (1, "aabb", "gggg", "in one group"),
        (1, "aabb", "gghh", "No label occurs in two groups"),
    ],
)
def test_what_cannot_be_evaluated_is_explained(scale, labels, groups, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate(scale * (1 - np.eye(4)), list(labels), groups and list(groups))
