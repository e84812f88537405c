"""A plant that feedback makes linear, against the series over its own orbits."""

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory import systems


def phi(x):
    return np.array([x[0], x[1] + np.sin(x[0])])


def closed_loop(gains):
    """x₁ ← x₂ + sin x₁ and x₂ ← u, where u cancels the sine and then places the poles."""

    def f(x):
        first = x[1] + np.sin(x[0])
        return np.array([first, -np.sin(first) + gains @ phi(x)])

    return f


def lifted_orbit(f, x):
    return np.array([phi(x), *(phi(x := f(x)) for _ in range(80))])


def test_linear_kernels_are_sums_over_the_orbits_in_the_new_coordinates():
    loops = closed_loop(np.array([-0.8, 1.2])), closed_loop(np.array([0.3, -0.5]))
    starts = np.array([2.0, -1]), np.array([0.0, 3])
    a, b = (
        systems.change_coordinates(f, phi=phi, x0=x) for f, x in zip(loops, starts, strict=True)
    )
    np.testing.assert_allclose(a.A, [[0, 1], [-0.8, 1.2]], atol=1e-10)
    Z, Z2 = map(lifted_orbit, loops, starts)
    total = (Z.T * np.exp(-0.4 * np.arange(len(Z)))) @ Z2
    assert systems.trace_kernel(a, b, lambda_=0.4) == pytest.approx(np.trace(total))
    value = systems.determinant_kernel(a, b, lambda_=0.4)
    assert float(value) == pytest.approx(np.linalg.det(total))


def test_the_new_coordinates_may_be_more_and_of_any_unit():
    system = systems.change_coordinates(
        lambda x: [0.9 * x[0], 0.5 * x[1] + x[0] ** 2],
        phi=lambda x: [1e6 * x[0], x[1], 1e-6 * x[0] ** 2],
        x0=[1, 0],
    )
    np.testing.assert_allclose(np.sort(system.poles), [0.5, 0.81, 0.9])
    assert systems.change_coordinates(np.sqrt, phi=np.log, x0=4).A.item() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"phi": lambda x: x}, "does not make f linear: coordinate"),
        ({"phi": lambda x: [*phi(x), x[0]]}, "span 2 of 3"),
        ({"phi": lambda x: x, "points": [[3, 1]]}, "none to spare"),
        ({"phi": lambda x: [np.nan, 1]}, "result of phi"),
        ({"phi": np.eye(2)}, "Give a function"),
    ],
)
def test_coordinates_that_do_not_serve_are_refused(keywords, message):
    with pytest.raises(UsageError, match=message):
        systems.change_coordinates(closed_loop(np.array([0.3, -0.5])), x0=[1, 1], **keywords)
