"""The blend's tuples: one for each 2 × 2 pixels of a frame, joining texture, flow and place.

Much of what tells clips apart is in the covariances between the parts, such as which way things
move at the top of the action, early on. docs/blend.md measures what each part is worth.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dynkern.linalg.moments import add_products
from dynkern.models.derivatives import DERIVATIVES, gradient
from dynkern.models.fields import bearing, blur, log, signed_root
from dynkern.models.shot import LAGS, Shot

KEPT, NEGATED = 1, -1  # what a mirror, left to right, does to a number
X_AND_Y = NEGATED, KEPT


class Feature(NamedTuple):
    name: str
    part: str
    mirrored: tuple[int, ...]  # one sign for each of its numbers
    factor: float  # brings its spread near 0.1
    measure: Callable[[Shot], np.ndarray]  # (numbers, frames, H/2, W/2), or what broadcasts to it


def _products(shot: Shot) -> np.ndarray:
    """The signed fourth roots of ∂x∂t, ∂y∂t and ∂x∂y."""
    x, y, t = signed_root(signed_root(np.stack([*gradient(shot.frames), shot.dt])))
    return np.stack([x * t, y * t, x * y])


def _root_of_size(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.abs(values))


def _relative_flow(shot: Shot) -> np.ndarray:
    """The flow less the frame's drift, which is its mean where things move."""
    drift = np.einsum("ctyx,tyx->ct", shot.flow, shot.energy) / shot.energy.sum(axis=(1, 2))
    return shot.flow - drift[..., None, None]


# Stored models depend on this order.
FEATURES = (
    Feature("derivative sizes", "fine", (KEPT,) * len(DERIVATIVES), 0.1,
            lambda shot: log(shot.sizes + 1e-3)),
    Feature("products", "direction", (NEGATED, KEPT, NEGATED), 1, _products),
    Feature("blurred edges", "coarse", (KEPT, KEPT), 2**0.5,
            lambda shot: _root_of_size(gradient(blur(shot.frames, 1.5)))),
    Feature("blurred change", "coarse", (KEPT,), 2**0.5,
            lambda shot: _root_of_size(blur(shot.dt, 1.5))),
    Feature("grey level", "background", (KEPT,), 0.3, lambda shot: shot.grey),
    Feature("foreground", "background", (KEPT,), 1, lambda shot: signed_root(shot.foreground)),
    Feature("foreground size", "background", (KEPT,), 1,
            lambda shot: _root_of_size(shot.foreground)),
    Feature("spread", "background", (KEPT,), 1, lambda shot: np.sqrt(shot.spread)),
    Feature("mean change", "background", (KEPT,), 1, lambda shot: np.sqrt(shot.mean_change)),
    Feature("change over lags", "history", (KEPT,) * len(LAGS), 1,
            lambda shot: signed_root(shot.lagged - shot.frames)),
    Feature("speed", "flow", (KEPT, KEPT), 0.2, lambda shot: _root_of_size(shot.flow)),
    Feature("relative flow", "flow", X_AND_Y, 0.2, lambda shot: signed_root(_relative_flow(shot))),
    Feature("acceleration", "flow", X_AND_Y, 0.2, lambda shot: signed_root(shot.acceleration)),
    Feature("flow gradient", "flow", (KEPT, NEGATED, NEGATED, KEPT), 0.2,
            lambda shot: np.concatenate(signed_root(gradient(shot.flow)))),
    Feature("bearing", "place", X_AND_Y, 0.2, lambda shot: bearing(shot.energy, 5)),
    Feature("overall bearing", "place", X_AND_Y, 0.2, lambda shot: shot.overall_bearing),
    Feature("progress", "phase", (KEPT,), 0.3, lambda shot: shot.progress),
    Feature("nearness to peak", "phase", (KEPT,), 0.2, lambda shot: shot.nearness_to_peak),
)  # fmt: skip
FACTORS = np.array([feature.factor for feature in FEATURES for _ in feature.mirrored])
MIRROR_SIGNS = np.array([sign for feature in FEATURES for sign in feature.mirrored], np.float32)
LENGTH = len(MIRROR_SIGNS)


def tuple_moments(shot: Shot) -> np.ndarray:
    """Σ w zzᵀ, where z is a tuple followed by 1."""
    moments = np.zeros((LENGTH + 1, LENGTH + 1))
    for block in shot.blocks():
        Z = np.empty((LENGTH + 1, *block.weight.shape), np.float32)
        root_weight, first = np.sqrt(block.weight, out=Z[-1]), 0
        for feature in FEATURES:
            rows = Z[first : first + len(feature.mirrored)]
            np.multiply(feature.measure(block), root_weight, out=rows)
            first += len(rows)
        add_products(Z.reshape(LENGTH + 1, -1), moments)
    factors = np.append(FACTORS, 1)
    return moments * np.outer(factors, factors)
