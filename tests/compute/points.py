"""The simplest kernel, whose right answers SciPy knows."""

from dataclasses import dataclass

import numpy as np

from dynkern.compute.models import LoadedModels
from dynkern.kernels.base import Kernel


@dataclass(frozen=True, kw_only=True)
class Dot(Kernel):
    name = "dot"
    models = ()
    needs = ("x",)

    def prepare(self, models):
        return {"x": models["x"].copy()}

    def compare(self, left, right):
        return left["x"] @ right["x"].T

    def pair_bytes(self, prepared):
        return 800


def points(count, length, seed=0):
    X = np.random.default_rng(seed).normal(size=(count, length))
    return LoadedModels({"x": X}, np.arange(count) + 10**6 * seed)
