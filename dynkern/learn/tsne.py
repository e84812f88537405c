"""t-SNE (van der Maaten and Hinton, 2008), from distances between distinct clips.

Every pair pulls and pushes in one compiled loop. scikit-learn's t-SNE takes 5 to 15 times as
long for up to a thousand clips (scripts/bench_libraries.py), and would add seconds to every page
that `explore` writes.
"""

from typing import NamedTuple

import numpy as np

from dynkern.learn.layout import classical_scaling
from dynkern.linalg.compiled import compiled_sums
from dynkern.neighbors.lists import Neighbors

AXES = 3  # The loop always works in three axes. One that starts at zero stays there.


class _Stage(NamedTuple):
    rounds: int
    pull: float  # exaggerated at first, so that clusters form before they spread
    momentum: float


_STAGES = _Stage(250, 12.0, 0.5), _Stage(500, 1.0, 0.8)


def tsne(D: np.ndarray, dim: int, perplexity: float) -> np.ndarray:
    """Points (N, dim), each with about `perplexity` of the clip's neighbours around it."""
    D = D / np.median(D)
    P, start = affinities(D, perplexity), classical_scaling(D, dim).T
    Y = np.zeros((AXES, len(D)), np.float32)
    rate = max(len(D) / 12, 2)  # a higher one scatters a few clips
    for rounds, pull, momentum in _STAGES:
        # Not only at the start: the first stage may draw a few clips together into one point.
        Y[:dim] += start * (1e-4 / start[0].std())
        step, gains = np.zeros_like(Y), np.ones_like(Y)
        for _ in range(rounds):
            slope = gradient(P, Y, pull)
            gains = np.where(step * slope < 0, gains + 0.2, gains * 0.8).clip(0.01)
            step = momentum * step - rate * gains * slope
            Y += step
    return Y[:dim].T.astype(np.float64)


def affinities(D: np.ndarray, perplexity: float) -> np.ndarray:
    """P (N, N): symmetric, and summing to 1. Each clip's Gaussian is as wide as `perplexity`."""
    near = Neighbors.of(D, int(3 * perplexity + 1))  # the rest would get next to nothing
    squares = near.distance**2 - near.distance[:, :1] ** 2
    log_precision = np.zeros((len(D), 1))
    for change in 32 * 0.5 ** np.arange(32):  # bisection
        energy = np.exp(log_precision) * squares
        weights = np.exp(-energy)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), change, -change)
    P = np.zeros(D.shape, np.float32)
    np.put_along_axis(P, near.index, weights / total / (2 * len(D)), axis=1)
    return P + P.T


def gradient(P: np.ndarray, Y: np.ndarray, pull: float = 1.0) -> np.ndarray:
    """Of KL(P ‖ Q) at the points Y (AXES, N), where Q is 1 / (1 + d²), scaled to sum to 1."""
    pulls, pushes = np.empty_like(Y), np.empty_like(Y)
    total = forces(P, Y, pulls, pushes)
    return 4 * (pull * pulls - pushes / total)


@compiled_sums
def forces(P: np.ndarray, Y: np.ndarray, pulls: np.ndarray, pushes: np.ndarray) -> float:
    """Fill in the two forces on each point, and return the sum of Q before it is scaled."""
    x, y, z, one, total = Y[0], Y[1], Y[2], np.float32(1), 0.0
    for i in range(len(P)):
        pull_x = pull_y = pull_z = push_x = push_y = push_z = row = np.float32(0)
        for j in range(len(P)):
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            q = np.float32(i != j) / (one + dx * dx + dy * dy + dz * dz)
            pull, push, row = P[i, j] * q, q * q, row + q
            pull_x, pull_y, pull_z = pull_x + pull * dx, pull_y + pull * dy, pull_z + pull * dz
            push_x, push_y, push_z = push_x + push * dx, push_y + push * dy, push_z + push * dz
        pulls[0, i], pulls[1, i], pulls[2, i] = pull_x, pull_y, pull_z
        pushes[0, i], pushes[1, i], pushes[2, i] = push_x, push_y, push_z
        total += float(row)
    return total
