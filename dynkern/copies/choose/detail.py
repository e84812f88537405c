"""Which of two copies has the better picture, from their spectra at the same moments.

Scaling and compression only take detail away, so the copy with more of it is nearer to the source.
Noise and blocks add fine structure too. They are told from detail by filling the plain parts of
the picture as much as the busy ones.
"""

from typing import NamedTuple

import numpy as np

from dynkern.copies.stretch import Stretch
from dynkern.models.quality import CELLS, CYCLES, Facts

MIDDLE, FINE = 0.25, 0.7  # of the highest frequency that the smaller copy can hold
UNSEEN = 0.1  # grey levels squared
SAME_CONTRAST = 0.2
SAME_MOMENT = 0.03  # seconds


class Detail(NamedTuple):
    """Logarithms of one copy's energy over another's, whatever their contrast."""

    middle: float  # in the busy cells, of frequencies that both hold well, and all finer ones
    fine: float  # the same, from those that the smaller copy can barely hold
    noise: float  # of fine frequencies, in the plain cells
    doubt: float  # how far these may be out, if the copies were sampled or graded differently


def compare(first: Facts, other: Facts, stretches: list[Stretch]) -> Detail | None:
    """None if too few frames were sampled in the stretches, which must show the whole picture."""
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
        return None
    sides = (other.height, other.width) if stretches[0].turn % 180 else (other.width, other.height)
    highest = np.minimum((first.width, first.height), sides) / (2 * CELLS)
    A, B = (_energies(np.concatenate(spectra)) for spectra in (ours, theirs))
    contrasts = np.log((_coarse(B) + 1) / (_coarse(A) + 1))
    B /= np.exp(np.median(contrasts))
    middle, fine = (
        _ratios(*(_from(E, share * highest) for E in (A, B))) for share in (MIDDLE, FINE)
    )
    floors = [_floor(_from(E, highest / 2)) + 3 * UNSEEN for E in (A, B)]
    by_moment = np.median(middle, axis=1)
    apart = np.median(np.concatenate(gaps)) > SAME_MOMENT
    doubt = 0.03 + 2.5 * by_moment.std(ddof=1) / np.sqrt(len(by_moment)) if apart else 0
    # A curve, or clipping, changes the contrast of some cells more than that of others.
    doubt += max(np.quantile(np.abs(np.median(contrasts, axis=0)), 0.8) - SAME_CONTRAST, 0)
    noise = np.log(floors[0] / floors[1])
    return Detail(*(float(np.median(values)) for values in (middle, fine, noise, doubt)))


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
    ours, theirs = ((energy - _floor(energy)).clip(0) + UNSEEN for energy in (first, other))
    return np.take_along_axis(np.log(ours / theirs), busiest, axis=-1).reshape(len(first), -1)
