import pickle

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from dynkern.basics.errors import UsageError
from dynkern.theory import graphs, matrices, polygons, sets, systems
from dynkern.theory.features import Rbf
from dynkern.theory.transformers import ItemTransformer, KernelTransformer

LABELS = np.arange(12) % 2


def series(rng, label):
    return lfilter([1], [1, 0.9 - 1.8 * label], rng.normal(size=(60, 2)), axis=0)


def cloud(rng, label):
    return rng.normal(size=(rng.integers(15, 25), 2)) * (1 + 4 * label)


def ring(rng, label):
    n = 2 * rng.integers(3, 6)
    P = np.roll(np.eye(n), 1, axis=0)
    return graphs.Graph(P + P.T, labels=np.arange(n) % 2 if label else np.arange(n) < n / 2)


def polygon(rng, label):
    angles = np.linspace(0, 2 * np.pi, 3 + 3 * label, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.05, (len(angles), 2))


def matrix(rng, label):
    return np.eye(5, 2, -2 * label) + rng.normal(0, 0.1, (5, 2))


@pytest.mark.parametrize(
    ("make", "fit", "kernel", "grid"),
    [
        (series, systems.System.fit, systems.subspace_kernel, {"kernel__lambda_": [0, 0.5]}),
        (
            cloud,
            sets.FeatureGaussian.fit,
            sets.bhattacharyya_kernel,
            {"fit__kappa": [Rbf(1), Rbf(3)]},
        ),
        (ring, None, graphs.marginalized_kernel, {"kernel__stop": [0.05, 0.1], "svm__C": [100]}),
        (polygon, None, polygons.polygon_kernel, {"kernel__kappa": [Rbf(0.5), Rbf(1)]}),
        (matrix, None, matrices.compound_kernel, {"kernel__q": [1, 2]}),
    ],
)
def test_every_family_classifies_through_a_grid_search_and_a_pickle(make, fit, kernel, grid):
    rng = np.random.default_rng(0)
    train, test = ([make(rng, label) for label in LABELS] for _ in range(2))
    steps = [
        ("fit", ItemTransformer(fit) if fit else "passthrough"),
        ("kernel", KernelTransformer(kernel, normalize=True)),
        ("svm", SVC(kernel="precomputed")),
    ]
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise").fit(train, LABELS)
    assert pickle.loads(pickle.dumps(search)).predict(test).tolist() == LABELS.tolist()


def test_keywords_survive_cloning_and_reach_the_kernel():
    items = [systems.System([[0.5]], x0=[x]) for x in (1, 2, 3)]
    original = KernelTransformer(systems.trace_kernel, lambda_=1.0)
    changed = clone(original).set_params(lambda_=2.0)
    for transformer, rate in ((clone(original), 1), (changed, 2)):
        expected = np.outer([1, 2, 3], [1, 2, 3]) / (1 - np.exp(-rate) / 4)
        assert transformer.fit_transform(items) == pytest.approx(expected)
        assert transformer.transform(items[:2]) == pytest.approx(expected[:2])
    assert "lambda_=2.0" in repr(changed)


def test_normalizing_rescues_values_that_underflow():
    items = np.random.default_rng(0).normal(size=(4, 6, 3))
    K = np.linalg.det(items.transpose(0, 2, 1)[:, None] @ items)
    transformer = KernelTransformer(matrices.determinant_kernel, normalize=True)
    expected = K / np.sqrt(np.outer(K.diagonal(), K.diagonal()))
    assert transformer.fit_transform(1e-100 * items) == pytest.approx(expected)


def test_refusals_name_the_remedy():
    with pytest.raises(NotFittedError, match="Call 'fit'"):
        KernelTransformer(systems.trace_kernel, lambda_=1).transform([])
    with pytest.raises(UsageError, match=r"compound_kernel.*'q'"):
        KernelTransformer(matrices.compound_kernel).fit([np.eye(2)])
    with pytest.raises(UsageError, match="normalize=False"):
        KernelTransformer(matrices.trace_kernel, normalize=True).fit([np.zeros((2, 2))])
