"""Random systems, and their behaviour worked out step by step."""

import re

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory.systems import System


def random_system(seed, n=3, m=4, radius=0.8, noise=True, **fields):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(n, n))
    A *= radius / np.abs(np.linalg.eigvals(A)).max()
    drawn = {"x0": rng.normal(size=n), "C": rng.normal(size=(m, n))}
    if noise:
        drawn |= {"Q": covariance(rng, n), "R": covariance(rng, m)}
    return System(A, **drawn | fields)


def covariance(rng, n):
    L = rng.normal(size=(n, n + 2))
    return L @ L.T / n


def free_outputs(system, count):
    x, outputs = system.x0, []
    for _ in range(count):
        outputs.append(system.b + system.C @ x)
        x = system.A @ x
    return np.array(outputs)


def named_rate(call):
    """The least λ that the error of a divergent call names."""
    with pytest.raises(UsageError, match="diverges") as caught:
        call()
    return float(re.search(r"lambda_ above ([\d.e-]+)\.$", str(caught.value))[1])
