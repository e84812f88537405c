import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from dynkern.learn import audit, evaluation
from dynkern.learn.protocol import Protocol

RANDOM = np.random.default_rng(0)
CODES = RANDOM.permutation(150) % 3
X = RANDOM.normal(size=(150, 5)) + 3 * np.eye(5)[CODES]
D, LABELS = cdist(X, X), np.array(list("abc"))[CODES]
TARGETS = np.eye(3)[CODES] - 1 / 3


def suspicion_of(scores, codes):
    given = scores[np.arange(len(codes)), codes]
    rival = np.where(np.eye(3)[codes], -np.inf, scores).max(axis=1)
    return 1 / (1 + np.exp(4 * (given - rival)))


def ridge(distances):
    return KernelRidge(alpha=0.2, kernel="rbf", gamma=(0.8 * np.median(distances)) ** -2)


@pytest.mark.parametrize("groups", [np.arange(150), np.arange(150) % 4], ids=["alone", "groups"])
def test_the_audit_is_a_ridge_regression_refitted_without_each_group(groups):
    scores = cross_val_predict(ridge(pdist(X)), X, TARGETS, groups=groups, cv=LeaveOneGroupOut())
    found = audit.audit(D, list(LABELS), list(map(str, groups)))
    np.testing.assert_allclose(found.suspicion, suspicion_of(scores, CODES), atol=1e-5)
    assert found.predicted == ["abc"[code] for code in scores.argmax(axis=1)]


def test_clips_that_do_not_judge_are_predicted_from_those_that_do():
    apart = D[:, :100]
    scores = ridge(apart[apart > 0]).fit(X[:100], TARGETS[:100]).predict(X[100:])
    found = audit.audit(D, list(LABELS), judges=np.arange(150) < 100)
    np.testing.assert_allclose(found.suspicion[100:], suspicion_of(scores, CODES[100:]), atol=1e-4)


@pytest.mark.parametrize("landmarks", [2000, 25])
def test_changed_labels_are_the_most_suspect(landmarks, monkeypatch):
    monkeypatch.setattr(audit, "_LANDMARKS", landmarks)
    changed = np.arange(150) < 12
    labels = np.array(list("abc"))[(CODES + changed) % 3]
    found = audit.audit(D, list(labels), [str(clip % 3) for clip in range(150)])
    assert roc_auc_score(changed, found.suspicion) > 0.95


def test_a_split_is_scored_as_scikit_learn_scores_it():
    train, test = np.arange(150) < 60, np.arange(150) >= 90
    scores = evaluation.score(Protocol.by_split(train, test), D, list(LABELS))
    svm = SVC(C=100, gamma=np.median(pdist(X[train])) ** -2)
    for model, found in ((KNeighborsClassifier(1), scores.nearest), (svm, scores.svm)):
        assert found == model.fit(X[train], CODES[train]).score(X[test], CODES[test])
    assert scores.spread(scores.by_svm) is None


def test_figures_for_classes_and_folds_are_scikit_learns():
    groups = [f"{clip % 5}" for clip in range(150)]
    scores = evaluation.evaluate(D, list(LABELS), groups)
    precision, recall, *_ = precision_recall_fscore_support(CODES, scores.by_svm)
    assert [scores.precision(scores.by_svm, code) for code in range(3)] == list(precision)
    assert [scores.recall(scores.by_svm, code) for code in range(3)] == list(recall)
    folds = cross_val_score(KNeighborsClassifier(1), X, CODES, groups=groups, cv=GroupKFold(5))
    assert scores.spread(scores.by_nearest) == pytest.approx(folds.std(ddof=1))
