"""States for a series with fewer channels than its order, by delay embedding.

The past of a step is its row with the p - 1 rows before it, and its future is the next p rows.
The states are the n mixtures of the past that best predict the future: subspace identification.
Where the past holds just n numbers, that is the least-squares autoregression.
"""

import math
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.linalg.spectra import spectrum, whitener

# A past longer than the order needs is tried up to this many rows, and this many numbers in all.
MAX_DELAYS, MAX_PAST_NUMBERS = 40, 120
ROWS_PER_NUMBER = 4  # It is tried only if the series has this many windows for each of its numbers.
TOLERANCE = 1e-12  # A variance below this share of the largest counts as zero.
# The future is whitened with a ridge of this share of its largest variance. In a series without
# noise every direction is predictable, and the ridge makes the strong directions come first.
FUTURE_RIDGE = 1e-3
MIN_RESPONSE_SHARE = 1e-12  # The floor of a state's effect on the rows, relative to the largest.
BLOCK_WINDOWS = 4096  # This many windows are in memory at a time.


class DelayEmbedding(NamedTuple):
    """A state is the prediction of the present row and the next p - 1, in an orthonormal basis."""

    A: np.ndarray  # (n, n)
    C: np.ndarray  # (m, n)
    states: np.ndarray  # (T, n)
    # (T,) bool: whether the row has a full past. If not, its state comes from the rows after it.
    known: np.ndarray


def embed(Y: np.ndarray, follows: np.ndarray, order: int) -> DelayEmbedding | None:
    """At most `order` states for uncorrelated channels Y (T, m), or None if delays add nothing.

    A series too short or too simple for its order gets fewer states.
    """
    if not Y.size:
        return None
    Z, m, age = standardized(Y), Y.shape[1], ages(follows)
    delays = choose_delays(Z, age, order)
    gain = predictors(window_moments(Z, age, 2 * delays), order)
    if len(gain) <= m:
        return None
    X = np.zeros((len(Z), len(gain)))
    for lag, part in enumerate(np.hsplit(gain, delays)[::-1]):
        X[lag:] += Z[: len(Z) - lag] @ part.T
    known, stepped = age >= delays - 1, np.flatnonzero(age >= delays)
    A = np.linalg.lstsq(X[stepped - 1], X[stepped])[0].T
    C = np.linalg.lstsq(X[known], Y[known])[0].T

    directions, sizes, axes = response_axes(A, C, delays)
    X = X @ axes.T * sizes
    ahead = np.minimum(np.flatnonzero(~known)[:, None] + np.arange(delays), len(Z) - 1)
    X[~known] = Y[ahead].reshape(len(ahead), delays * m) @ directions
    A = sizes[:, None] * (axes @ A @ axes.T) / sizes
    return DelayEmbedding(A, directions[:m], X, known)


def needs_delays(Y: np.ndarray, follows: np.ndarray) -> bool:
    """Whether several past rows predict the next row better than the latest row alone does."""
    return bool(Y.size) and choose_delays(standardized(Y), ages(follows), order=1) > 1


def standardized(Y: np.ndarray) -> np.ndarray:
    return Y / np.sqrt(np.mean(Y**2, axis=0))


def ages(follows: np.ndarray) -> np.ndarray:
    """For each row, the number of rows before it in its run."""
    rows = np.arange(len(follows))
    return rows - np.maximum.accumulate(np.where(follows, 0, rows))


def choose_delays(Z: np.ndarray, age: np.ndarray, order: int) -> int:
    """The number of delays: as many as the order needs, or more if Schwarz's criterion prefers it.

    A moving average or noise in the measurements makes a longer past worth knowing.
    """
    m = Z.shape[1]

    def affordable(most: int, rows_per_number: int) -> int:
        tried = range(most, 1, -1)
        return next((p for p in tried if (age >= 2 * p - 1).sum() >= rows_per_number * p * m), 1)

    least = affordable(min(math.ceil(order / m), len(Z)), 1)
    most = affordable(min(MAX_DELAYS, MAX_PAST_NUMBERS // m), ROWS_PER_NUMBER)
    if most <= least:
        return least
    # With the newest row first and the row to predict last, one factor serves every length.
    blocks = np.arange((most + 1) * m).reshape(most + 1, m)
    arranged = np.concatenate([*blocks[-2::-1], blocks[-1]])
    moments = window_moments(Z, age, most + 1)[np.ix_(arranged, arranged)]
    ridge = TOLERANCE * np.trace(moments) * np.eye(len(moments))
    last = np.linalg.cholesky(moments + ridge)[-m:]
    rows = (age >= most).sum()

    def criterion(delays: int) -> float:
        unexplained = np.linalg.svd(last[:, delays * m :], compute_uv=False)
        return 2 * rows * np.log(unexplained).sum() + math.log(rows) * delays * m**2

    return min(range(least, most + 1), key=criterion)


def window_moments(Z: np.ndarray, age: np.ndarray, length: int) -> np.ndarray:
    """Σ w wᵀ over all windows w of `length` consecutive rows, the oldest first."""
    ends = np.flatnonzero(age >= length - 1)
    moments = np.zeros((length * Z.shape[1],) * 2)
    for block in slices(len(ends), BLOCK_WINDOWS):
        windows = Z[ends[block, None] + np.arange(1 - length, 1)].reshape(-1, len(moments))
        moments += windows.T @ windows
    return moments


def predictors(moments: np.ndarray, order: int) -> np.ndarray:
    """The map from a past to its canonical variates with the future, the strongest first."""
    half = len(moments) // 2
    past = whitener(moments[:half, :half], TOLERANCE)
    past = past[past.any(axis=1)]
    values, rows = spectrum(moments[half:, half:], TOLERANCE)
    future = rows / np.sqrt(values + FUTURE_RIDGE * values[0] + np.finfo(float).tiny)[:, None]
    mixtures = np.linalg.svd(future @ moments[half:, :half] @ past.T, full_matrices=False)[2]
    return mixtures[:order] @ past


def response_axes(A: np.ndarray, C: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The SVD of [C; CA; CA²; ...] in `count` blocks.

    A pole near 0 barely shows in the rows. Its singular value gets a floor, so that it is kept.
    """
    blocks = [C]
    for _ in range(count - 1):
        blocks.append(blocks[-1] @ A)
    directions, sizes, axes = np.linalg.svd(np.vstack(blocks), full_matrices=False)
    return directions, np.maximum(sizes, MIN_RESPONSE_SHARE * sizes[0]), axes
