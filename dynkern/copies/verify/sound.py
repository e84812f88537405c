"""Finding the seconds in which one file has sound that another lacks.

Spectrograms are compared rather than waveforms, because a change of speed or a codec that rebuilds
noise keeps the one and not the other. Each second finds its own lag, and may have any gain in each
band and at each moment. What is then left unexplained is sound of its own.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dynkern.compute.workers import Beat
from dynkern.copies.verify.sections import Section
from dynkern.video.decoding import Video
from dynkern.video.ranges import Span
from dynkern.video.sound import SoundBlock

RATE = 16_000  # samples a second
WINDOW_SAMPLES = 1024
OUR_HOP_SAMPLES, THEIR_HOP_SAMPLES = 500, 125  # theirs is finer, so that any lag can be met
BLOCK_SECONDS = 10  # that are in memory at once
MAX_LAG_SECONDS = 2.0  # of the sound, beyond what the pictures say
WOBBLE_HOPS = 3  # by which a change of tempo moves single moments
EDGE_SECONDS = 0.1  # at each end of a track, where encoders add and drop samples
SILENT_LEVEL = 10 ** (-66 / 20)  # root mean square, as a share of full scale
PITCH_ERRORS = 0, 0.004, -0.004, 0.008, -0.008, 0.012, -0.012
MAX_UNEXPLAINED_SHARE, MAX_ADDED_SHARE = 0.26, 0.008
FAINT_ADDED_SHARE = 0.002  # so little can be noticed only if the codecs are good
MUTED_DECIBELS = 20  # more than the usual difference between the two files' levels
MAX_LEVEL_DECIBELS = 15  # A greater usual difference may mean that most of theirs is muted.
ADDED_TIMES = 1.5  # the amplitude of theirs nearby, which noise that a codec rebuilt stays under
VOICE_HERTZ = 4000  # above this, a poor codec drops sound, so more of it is not an addition

_HERTZ = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE)
_BAND_STARTS = np.searchsorted(_HERTZ, [0, 250, 500, 1000, 2000, 3000, 4000, 5500])
_BAND_OF_BIN = np.searchsorted(_BAND_STARTS, np.arange(len(_HERTZ)), "right") - 1
_TAPER = np.hanning(WINDOW_SAMPLES).astype(np.float32)
# Bass is turned down, or it would drown a voice. The rest makes a row's norm the sound's level.
_WEIGHTS = np.minimum(_HERTZ / 400, 1) * (2 / WINDOW_SAMPLES / np.square(_TAPER).sum()) ** 0.5


class Second(NamedTuple):
    """How one second of our sound stands to the most like it of theirs."""

    span: Span
    unexplained_share: float = 1.0  # of our power, when theirs has its best gains
    added_share: float = 1.0  # of our power: how much of either stands well above the other
    louder_decibels: float = 0.0  # than theirs

    @property
    def is_own(self) -> bool:
        """Another sound explains little. A voice mixed in adds power, which a codec does not."""
        other = self.unexplained_share > MAX_UNEXPLAINED_SHARE
        return other or self.added_share > MAX_ADDED_SHARE

    def stands_out(self, usual_unexplained_share: float, usual_decibels: float) -> bool:
        """Beside the other seconds, has it a faint addition, or has theirs been all but muted?"""
        is_added = self.added_share > max(FAINT_ADDED_SHARE, usual_unexplained_share / 2)
        muted = min(usual_decibels, MAX_LEVEL_DECIBELS) + MUTED_DECIBELS
        return is_added or self.louder_decibels > muted


def compare_sound(section: Section, tracks: list[int], others: list[int], beat: Beat) -> list[Span]:
    """The seconds of our `tracks` that none of their `others` tracks has."""
    seconds = list(audible_seconds(section, tracks, others, beat))
    if not (shared := [one for one in seconds if not one.is_own]):
        return [one.span for one in seconds]
    codec_error = float(np.median([one.unexplained_share for one in shared]))
    level = float(np.median([one.louder_decibels for one in shared]))
    return [one.span for one in seconds if one.is_own or one.stands_out(codec_error, level)]


def audible_seconds(
    section: Section, tracks: list[int], others: list[int], beat: Beat
) -> Iterator[Second]:
    stretch, (start, end) = section.stretch, section.heard
    our_video, their_video = section.ours.video(beat), section.theirs.video(beat)
    their_span = stretch.other_time(start) - MAX_LAG_SECONDS - 1, np.inf
    with ExitStack() as decoders:
        theirs = [_Tape(their_video, n, their_span, decoders) for n in others]
        ours = [_Tape(our_video, n, (start, end), decoders) for n in tracks]
        for begin in count(min(tape.start for tape in ours), BLOCK_SECONDS):
            if not (ours := [tape for tape in ours if not tape.ends_by(begin)]):
                return
            first = stretch.other_time(begin) - MAX_LAG_SECONDS
            seconds = BLOCK_SECONDS * stretch.speed + 2 * MAX_LAG_SECONDS + 1
            spectra = [tape.spectrogram(first, seconds, THEIR_HOP_SAMPLES) for tape in theirs]
            offers = [_Offer(one, pitch) for pitch in _pitches(stretch.speed) for one in spectra]
            for tape in ours:
                yield from _block_seconds(tape, begin, offers, stretch.speed)


def is_audible(video: Video, track: int) -> bool:
    """Whether a track has any sound. Only silence is read to its end."""
    with closing(video.sound(track, rate=RATE)) as blocks:
        return any(block.samples.std() > SILENT_LEVEL for block in blocks)


class _Tape:
    """One track, which is asked for spectrograms at ever later times."""

    def __init__(self, video: Video, track: int, span: Span, decoders: ExitStack) -> None:
        self._blocks = decoders.enter_context(closing(video.sound(track, span, RATE)))
        self._held: list[SoundBlock] = []
        self.end = -np.inf  # of what has been read
        self._read_to(-np.inf)
        self.start = self._held[0].time if self._held else np.inf

    def ends_by(self, time: float) -> bool:
        self._read_to(time)
        return not self._held or self.end <= time

    def spectrogram(self, start: float, seconds: float, hop: int) -> np.ndarray:
        """(moments, frequencies): the amplitudes in windows that begin every `hop` samples."""
        samples = np.zeros(round(seconds * RATE) + WINDOW_SAMPLES - 1, np.float32)
        self._held = [b for b in self._held if b.time + len(b.samples) / RATE > start]
        self._read_to(start + len(samples) / RATE, keep_from=start)
        for block in self._held:
            at = round((block.time - start) * RATE)
            part = block.samples[max(-at, 0) : max(len(samples) - at, 0)]
            samples[max(at, 0) :][: len(part)] = part
        windows = sliding_window_view(samples, WINDOW_SAMPLES)[::hop] * _TAPER
        return np.abs(np.fft.rfft(windows)) * _WEIGHTS.astype(np.float32)

    def _read_to(self, time: float, keep_from: float = -np.inf) -> None:
        while self.end <= time and (block := next(self._blocks, None)):
            self.end = block.time + len(block.samples) / RATE
            if self.end > keep_from:
                self._held.append(block)


@dataclass
class _Offer:
    """A block of one of their tracks, as it would be if it were played `pitch` times as fast."""

    original: np.ndarray
    pitch: float

    @cached_property
    def spectra(self) -> np.ndarray:
        if self.pitch == 1:
            return self.original
        bins = self.original.shape[1]
        places = (np.arange(bins, dtype=np.float32) / self.pitch).clip(max=bins - 2)
        lower, share = places.astype(int), places % 1
        return self.original[:, lower] * (1 - share) + self.original[:, lower + 1] * share

    @cached_property
    def patterns(self) -> np.ndarray:
        return _patterns(self.spectra)


def _pitches(speed: float) -> list[float]:
    """A change of speed may keep the pitch or not, and the tracks tell it only roughly."""
    return [1.0] if abs(speed - 1) < 0.002 else [1.0, *(speed * (1 + e) for e in PITCH_ERRORS)]


def _block_seconds(
    tape: _Tape, begin: float, offers: list[_Offer], speed: float
) -> Iterator[Second]:
    ours = tape.spectrogram(begin, BLOCK_SECONDS, OUR_HOP_SAMPLES)
    times = np.arange(len(ours)) * OUR_HOP_SAMPLES / RATE
    last = tape.end - EDGE_SECONDS - WINDOW_SAMPLES / RATE
    inside = (begin + times >= tape.start + EDGE_SECONDS) & (begin + times <= last)
    earliest = np.rint(times * speed * RATE / THEIR_HOP_SAMPLES).astype(int)
    patterns = _patterns(ours)
    for second in range(BLOCK_SECONDS):
        rows = np.flatnonzero(inside & (times // 1 == second))
        if not len(rows) or np.square(ours[rows]).sum(axis=1).mean() <= SILENT_LEVEL**2:
            continue
        found = Second((begin + second, min(begin + second + 1, tape.end)))
        for place, offer in enumerate(offers):
            partners = _partners(patterns[rows], offer.patterns, earliest[rows])
            found = Second(found.span, *_measures(ours[rows], offer.spectra[partners]))
            if not found.is_own:
                offers.insert(0, offers.pop(place))  # it is likely to have the next second too
                break
        yield found


def _patterns(spectra: np.ndarray) -> np.ndarray:
    """Unit rows that depend neither on the level nor on the balance of high and low."""
    bands = np.add.reduceat(np.square(spectra).mean(axis=0), _BAND_STARTS)
    rows = spectra / (bands[_BAND_OF_BIN] + 1e-3 * bands.sum() + 1e-20) ** 0.25
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-20)


def _partners(ours: np.ndarray, theirs: np.ndarray, earliest: np.ndarray) -> np.ndarray:
    """For each of our moments in one second, the most like it near the second's best lag."""
    lags = np.arange(round(2 * MAX_LAG_SECONDS * RATE / THEIR_HOP_SAMPLES))
    near = theirs[earliest[0] : earliest[-1] + len(lags)]
    places = earliest[:, None] - earliest[0] + lags
    likeness = np.take_along_axis(ours @ near.T, places, axis=1)
    low = max(int(likeness.sum(axis=0).argmax()) - WOBBLE_HOPS, 0)
    return earliest + low + likeness[:, low : low + 2 * WOBBLE_HOPS + 1].argmax(axis=1)


def _measures(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, float, float]:
    """Those of a `Second`. For the two shares, each band and each moment has its best gain."""
    cross, power = (np.add.reduceat(p, _BAND_STARTS, axis=1) for p in (ours * theirs, theirs**2))
    moments = np.ones(len(ours))
    for _ in range(3):
        bands = (moments @ cross) / (moments**2 @ power + 1e-30)
        moments = (cross @ bands) / (power @ bands**2 + 1e-30)
    fitted = theirs * moments[:, None] * bands[_BAND_OF_BIN]
    # The voice may be in either file, and a mix without it is worth keeping too.
    added = max(_power_above(ours, fitted), _power_above(fitted, ours))
    total = np.square(ours).sum()
    louder = 10 * np.log10(total / (np.square(theirs).sum() + 1e-30))
    return float(np.square(ours - fitted).sum() / total), float(added / total), float(louder)


def _power_above(spectra: np.ndarray, other: np.ndarray) -> float:
    envelope = np.maximum(other, np.sqrt(cv2.blur(np.square(other), (5, 3)).clip(0)))
    return np.square((spectra - ADDED_TIMES * envelope).clip(0)[:, _HERTZ < VOICE_HERTZ]).sum()
