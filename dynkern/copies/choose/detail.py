"""Which of two copies has the better picture, from their spectra at the same moments.

Scaling and compression only take detail away, so the copy with more of it is nearer to the source.
Noise and blocks add fine structure too. They are told from detail by filling the plain parts of
the picture as much as the busy ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynkern.copies.stretch import Stretch
from dynkern.models.quality import CELLS, CYCLES, Facts

MIDDLE_SHARE, FINE_SHARE = 0.25, 0.7  # of the highest frequency that the smaller copy can hold
INVISIBLE_ENERGY = 0.1  # grey levels squared
SAME_MOMENT_SECONDS = 0.03
# These are differences in the logarithm of energy:
SAME_CONTRAST = 0.2
TRACE = 0.003  # what one more encoding loses, even if no viewer could tell
SHRUNK = 0.02  # the least that shrinking a picture loses
SHARPER = 0.04
REAL_PIXELS = 0.4  # the fine detail that a larger copy has more of, unless it was enlarged
NOISY = 1.0
BLOCKY = 0.1  # a difference in `Facts.blocking`
FEWER_SHARE = 0.9  # of the other's bits or pixels
# What a bit is worth in each codec, against H.264. Those not named count as the oldest.
EFFICIENCY = {b"h264": 1.0, b"vp8": 0.8, b"vp9": 1.4, b"hevc": 1.5, b"av1": 1.8, b"vvc": 2.0}
EFFICIENCY |= dict.fromkeys((b"mpeg4", b"msmpeg4v3", b"wmv3", b"vc1", b"theora"), 0.6)
EFFICIENCY |= dict.fromkeys((b"mjpeg", b"prores", b"dnxhd", b"dvvideo", b"gif"), 0.12)
OLDEST_EFFICIENCY = 0.4
LOSSLESS_BIT_RATE = 1e15  # stands for frames that are stored without a codec


class PictureMeasures(NamedTuple):
    """One copy's picture against another's. Energies are log ratios, at equal contrast."""

    pixels_times: float  # on the picture that both show
    bits_times: float = 1.0  # as if both were H.264
    blocking: float = 0.0  # how much more its edges keep to a codec's grid
    middle: float = 0.0  # in the busy cells, of the middle frequencies and all finer ones
    fine: float = 0.0  # the same, of frequencies that the smaller copy can barely hold
    noise: float = 0.0  # of fine frequencies, in the plain cells
    error: float = np.inf  # how far these may be out, if the two were sampled or graded differently
    is_regraded: bool = False  # one has more contrast, which costs bits and is no merit

    def swapped(self) -> "PictureMeasures":
        ratios = 1 / self.pixels_times, 1 / self.bits_times
        differences = -self.blocking, -self.middle, -self.fine, -self.noise
        return PictureMeasures(*ratios, *differences, self.error, self.is_regraded)

    @property
    def is_noisy(self) -> bool:
        """Only its plain parts have more detail. In a larger copy, that is taken for real grain."""
        return self.noise > NOISY and self.middle < SHRUNK and not self._is_larger

    @property
    def is_blocky(self) -> bool:
        """It has stronger block edges and fewer bits. A smaller copy may be the source, though."""
        starved = self.blocking > BLOCKY and self.bits_times < FEWER_SHARE
        return starved and self.pixels_times > FEWER_SHARE

    @property
    def is_enlarged(self) -> bool:
        """It is larger, yet clearly has no more detail. It is safer to keep the larger file."""
        more_detail = self.fine + 5 * self.middle + self.error
        is_soft = self.middle < 0 and more_detail < REAL_PIXELS and self.noise <= NOISY
        return self._is_larger and is_soft

    @property
    def is_sharper(self) -> bool:
        """It has more detail, and the bits to hold it."""
        return self.middle > SHARPER + self.error and self.bits_times > FEWER_SHARE

    @property
    def trace_lead(self) -> int:
        return 0 if self.error or self.is_regraded else sign(self.middle, TRACE)

    @property
    def _is_larger(self) -> bool:
        return self.pixels_times > 1 / FEWER_SHARE


def lead(ours: float, theirs: float, nearly: float) -> int:
    """1 if ours is greater, -1 if theirs is, and 0 if the smaller is within the share `nearly`."""
    return int(theirs < nearly * ours) - int(ours < nearly * theirs)


def sign(value: float, least: float = 0) -> int:
    return int(value > least) - int(value < -least)


def measure(
    first: Facts, other: Facts, stretches: Sequence[Stretch], pixels_times: float
) -> PictureMeasures:
    """Detail is measured within the stretches, which must show the whole picture."""
    declared = PictureMeasures(pixels_times, bits(first) / bits(other))
    ours, theirs, gaps = [], [], []
    for stretch in stretches:
        moments = np.flatnonzero((first.times >= stretch.start) & (first.times < stretch.end))
        if len(moments) and len(other.times):
            wanted = stretch.other_start + (first.times[moments] - stretch.start) * stretch.speed
            nearest = np.rint(np.interp(wanted, other.times, range(len(other.times)))).astype(int)
            ours.append(first.spectra[moments])
            theirs.append(_oriented(other.spectra[nearest], stretch))
            gaps.append(np.abs(other.times[nearest] - wanted))
    if sum(map(len, gaps)) < 2:
        return declared
    sides = (other.height, other.width) if stretches[0].turn % 180 else (other.width, other.height)
    highest = np.minimum((first.width, first.height), sides) / (2 * CELLS)
    A, B = (_energies(np.concatenate(spectra)) for spectra in (ours, theirs))
    contrasts = np.log((_coarse(B) + 1) / (_coarse(A) + 1))
    B /= np.exp(np.median(contrasts))
    middle, fine = (
        _ratios(*(_from(E, share * highest) for E in (A, B)))
        for share in (MIDDLE_SHARE, FINE_SHARE)
    )
    floors = [_floor(_from(E, highest / 2)) + 3 * INVISIBLE_ENERGY for E in (A, B)]
    by_moment = np.median(middle, axis=1)
    apart = np.median(np.concatenate(gaps)) > SAME_MOMENT_SECONDS
    error = 0.03 + 2.5 * by_moment.std(ddof=1) / np.sqrt(len(by_moment)) if apart else 0
    # A curve, or clipping, changes the contrast of some cells more than that of others.
    error += max(np.quantile(np.abs(np.median(contrasts, axis=0)), 0.8) - SAME_CONTRAST, 0)
    noise = np.log(floors[0] / floors[1])
    return declared._replace(
        blocking=first.blocking - other.blocking,
        middle=float(np.median(middle)),
        fine=float(np.median(fine)),
        noise=float(np.median(noise)),
        error=float(error),
        is_regraded=bool(abs(np.median(contrasts)) > SAME_CONTRAST),
    )


def bits(facts: Facts) -> float:
    """The bit rate, as if it were H.264's."""
    efficiency = EFFICIENCY.get(facts.codec, OLDEST_EFFICIENCY)
    return max(facts.bit_rate, 1) * efficiency if facts.codec else LOSSLESS_BIT_RATE


def _oriented(spectra: np.ndarray, stretch: Stretch) -> np.ndarray:
    """The other copy's cells, laid as in the first."""
    spectra = spectra[:, :, :, ::-1] if stretch.mirrored else spectra
    spectra = np.rot90(spectra, -stretch.turn // 90, axes=(2, 3))
    return spectra[:, ::-1] if stretch.turn % 180 else spectra


def _energies(spectra: np.ndarray) -> np.ndarray:
    """(moments, directions, cells, frequencies)"""
    return np.square(spectra, dtype=float).reshape(len(spectra), 2, CELLS**2, -1)


def _coarse(energies: np.ndarray) -> np.ndarray:
    return energies[..., 0] - energies[..., 2]


def _from(energies: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    """The energy that is finer than so many cycles, in each direction."""
    bands = np.abs(np.log(CYCLES / cycles[:, None])).argmin(axis=1)
    return np.stack([energies[:, axis, :, band] for axis, band in enumerate(bands)], axis=1)


def _floor(energy: np.ndarray) -> np.ndarray:
    return np.quantile(energy, 0.15, axis=-1, keepdims=True)


def _ratios(first: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(moments, some): of the energy above the floor, in the cells that are busiest in both.

    A logo is busy in one copy alone, and so plays no part.
    """
    busiest = np.argsort(np.minimum(first, other), axis=-1)[..., -CELLS:]
    ours = (first - _floor(first)).clip(0) + INVISIBLE_ENERGY
    theirs = (other - _floor(other)).clip(0) + INVISIBLE_ENERGY
    return np.take_along_axis(np.log(ours / theirs), busiest, axis=-1).reshape(len(first), -1)
