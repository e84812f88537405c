"""The model of a series of feature vectors: a vector for its dynamics, and a Gaussian of its rows.

The vector is made of averages over time of the standardised channels. So it does not depend on
where the series starts, on its length, or on any channel's level or unit.
"""

from functools import lru_cache

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.delays import ages
from dynkern.linalg.gaussians import border, pack
from dynkern.models.base import ClipModel, Field
from dynkern.models.vectors import RESOLUTION, shortened
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

BANDS = (8, 24, 64)  # the coarse ones put near pitches near, and the fine ones tell them apart
CHANNEL_BANDS = 12
KNEE = 0.02  # cycles a row: bands are evenly spaced below this, and logarithmically above
MAX_GROUPS = 32  # of channels with a spectrum of their own, and of the Gaussian's dimensions
MAX_CHANNELS = 16  # Waveforms and leads are described for at most this many channels.
LAGS = (1, 2, 4, 8)
SHRINKAGE = 0.1  # of correlations, which a short series gives poorly
# Of each part in the squared distance, beside 1 for the spectrum of all channels together.
CHANNELS_WEIGHT, LEADS_WEIGHT, PATTERNS_WEIGHT, SHAPE_WEIGHT = 0.5, 0.025, 0.5, 0.075


class Series(ClipModel):
    name, version = "series", 1
    arrays = (
        Field("series/dynamics", np.float32),
        Field("series/gaussian", np.float64),
        Field("series/rows", np.int32),
    )
    of_frames = False

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        rows = clip.longer or clip
        return {
            "series/dynamics": dynamics(rows.frames, rows.follows).astype(np.float32),
            "series/gaussian": pack(border(*row_gaussian(rows.frames))),
            "series/rows": np.int32(len(rows.frames)),
        }


def dynamics(rows: np.ndarray, follows: np.ndarray) -> np.ndarray:
    Z, age = standardized(rows), ages(follows)
    power = power_spectra(Z, age)
    few = Z[:, np.linspace(0, Z.shape[1] - 1, min(Z.shape[1], MAX_CHANNELS)).astype(int)]
    parts = [
        *((band_roots(power.sum(axis=0), count), 1 / len(BANDS)) for count in BANDS),
        (band_roots(power, CHANNEL_BANDS), CHANNELS_WEIGHT / len(power)),
        (leads(standardized(shortened(Z, MAX_CHANNELS)), age), LEADS_WEIGHT),
        (patterns(few, age), PATTERNS_WEIGHT),
        (shape(few, age), SHAPE_WEIGHT),
    ]
    return np.concatenate([np.ravel(part) * weight**0.5 for part, weight in parts])


def standardized(rows: np.ndarray) -> np.ndarray:
    """Each channel with mean 0 and variance 1, or all 0 if it never changes."""
    Z = rows - rows.mean(axis=0, dtype=np.float64)
    Z /= np.where(np.ptp(rows, axis=0) > 0, Z.std(axis=0), np.inf)
    return Z


def power_spectra(Z: np.ndarray, age: np.ndarray) -> np.ndarray:
    """The periodogram (groups, frequencies) of each group of neighbouring channels."""
    length = max(512, 2 ** int(2 * age.max() + 1).bit_length())
    groups = np.array_split(Z.T, min(Z.shape[1], MAX_GROUPS))
    power = np.zeros((len(groups), length // 2 + 1))
    for total, group in zip(power, groups, strict=True):
        for run in np.hsplit(group, np.flatnonzero(age == 0)[1:]):
            total += (np.abs(np.fft.rfft(run, length)) ** 2).sum(axis=0)
    return power


def band_roots(power: np.ndarray, count: int) -> np.ndarray:
    """Roots of the shares of power in `count` bands, which differ by the Hellinger distance."""
    return np.sqrt(shares(power @ bands(power.shape[-1], count)))


@lru_cache(maxsize=16)
def bands(frequencies: int, count: int) -> np.ndarray:
    """How each frequency's power is shared out among overlapping bands."""
    places = np.log1p(np.linspace(0, 0.5, frequencies) / KNEE)
    gaps = (places / places[-1] * (count - 1))[:, None] - np.arange(count)
    weights = shares(np.exp(-np.minimum(gaps**2, 100)))
    weights[[0, -1]] /= 2  # every other frequency stands for its negative too
    return weights


def shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), np.finfo(float).tiny)


def leads(Z: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Which channel leads which: the part of their correlation that reversing time negates."""
    found, channels = [], Z.shape[1]
    for lag in LAGS:
        later = np.flatnonzero(age >= lag)
        across = Z[later].T @ Z[later - lag] / max(len(later), 1)
        found.append((across - across.T)[np.triu_indices(channels, 1)] / channels)
    return np.array(found)


def patterns(Z: np.ndarray, age: np.ndarray) -> np.ndarray:
    """Roots of the shares of each order that three values come in.

    They show what no spectrum does: a slow rise before a quick fall, or chaos that is white.
    """
    counts = []
    for lag in LAGS[:-1]:
        last = np.flatnonzero(age >= 2 * lag)
        a, b, c = Z[last - 2 * lag], Z[last - lag], Z[last]
        counts.append(np.bincount(((a < b) + 2 * (b < c) + 4 * (a < c)).ravel(), minlength=8))
    return np.sqrt(shares(np.array(counts)) / len(counts))


def shape(Z: np.ndarray, age: np.ndarray) -> np.ndarray:
    """How lopsided and how spiky the values and their changes are, by bounded moments."""
    later = (np.flatnonzero(age >= lag) for lag in LAGS)
    changes = (Z[rows] - Z[rows - lag] for rows, lag in zip(later, LAGS, strict=True))
    found = np.zeros((1 + len(LAGS), 2))
    for row, values in zip(found, (Z, *changes), strict=True):
        if energy := np.vdot(values, values):
            sizes = np.abs(values)
            row[:] = np.vdot(values, sizes) / energy, 2 * sizes.sum() / np.sqrt(energy * sizes.size)
    return found


def row_gaussian(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As the blend's, but with a ridge that scales with the rows, so that any unit serves."""
    rows = shortened(rows.astype(np.float64), MAX_GROUPS)
    mean = rows.mean(axis=0)
    covariance = (rows - mean).T @ (rows - mean) / len(rows)
    variances = covariance.diagonal()
    ridge = RESOLUTION * (variances.sum() + RESOLUTION * mean @ mean) + 1e-100
    return mean, (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * variances + ridge)
