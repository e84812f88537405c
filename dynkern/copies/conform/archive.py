"""The stored files as the possible sources of a cut: their index, their tracks, and the files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.copies.conform.looks import part_of, resampled
from dynkern.copies.conform.section import Section
from dynkern.copies.conform.tiles import TrackLooks, Windows, changes, windows
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.copies.track import Track
from dynkern.store.clips import Clips
from dynkern.video.source import Source

LEAST_CORRELATION = 0.6
NEAREST = 6  # looks that each central window asks for; a reframed one asks for two
MOST_GUESSES = 12  # for one probe and one tiling
ASPECT_RATIO = 1.08  # shapes closer than this are asked for as one
MOST_ASPECTS = 5  # the commonest; other shapes are found only if the cut shows them whole
PAGE_STEPS = 512  # of a track, that are read together
HELD_PAGES = 128


class Guess(NamedTuple):
    """A probe of the cut may show this step of this file."""

    correlation: float
    probe: int
    file: int
    step: int
    placement: Rect


class Archive:
    """Files are numbered as in `clips.sources`."""

    def __init__(self, clips: Clips, memory: int) -> None:
        self.clips, self.fps = clips, clips.manifest.settings.fps
        self.excluded = np.zeros(len(clips.sources), bool)  # the cuts themselves
        self.unreadable: dict[int, str] = {}  # each file that was needed, and why it is of no use
        self._tracks, self._memory = StoredTracks(clips), memory
        self._sources: dict[int, Source] = {}
        self._page = lru_cache(HELD_PAGES)(self._read_page)

    def guesses(self, section: Section, probes: Sequence[int], reframed: bool) -> list[Guess]:
        """What the index has for these probes, as they are or else `reframed`."""
        pictures = np.array([probe.picture for probe in section.probes])
        shape, found = pictures.shape[1:], list[Guess]()
        for lit, numbers in _by_bars(section, probes, reframed):
            aspect = section.aspect * (lit.right - lit.left) / (lit.bottom - lit.top)
            widths = tuple(round(own / aspect, 2) for own in self._aspects)
            for asking in windows(shape, widths, reframed):
                asked = changes(pictures, numbers) if asking.tiling.of_change else pictures[numbers]
                asked = asked if lit == WHOLE else resampled(asked, lit, shape)
                found += self._ask(asking, asked, numbers, lit, 2 if reframed else NEAREST)
        return found

    def steps(self, file: int, first: int, stop: int) -> Track:
        """These steps of a file's track, as far as it has them."""
        whole = self.timing(file)
        count = max(round(whole.seconds / whole.step), 1)
        first = min(max(first, 0), count - 1)
        stop = min(max(stop, first + 1), count)
        pages = range(first // PAGE_STEPS, (stop - 1) // PAGE_STEPS + 1)
        held = [self._page(file, page).frames for page in pages]
        frames = held[0] if len(held) == 1 else np.concatenate(held)
        frames = frames[first % PAGE_STEPS :][: stop - first]
        start, end = whole.start + first * whole.step, whole.start + stop * whole.step
        return replace(whole, frames=frames, seen=np.ones(len(frames), bool), start=start, end=end)

    def during(self, file: int, start: float, end: float) -> Track:
        return self.steps(file, self.step_at(file, start), self.step_at(file, end) + 1)

    def step_at(self, file: int, time: float) -> int:
        whole = self.timing(file)
        return int((time - whole.start) // whole.step)

    def timing(self, file: int) -> Track:
        """The start, end, step, rate and shape of a whole track, with only its first pictures."""
        return self._page(file, 0)

    def source(self, file: int) -> Source | None:
        """The file to decode, or None if it is out of reach or not what was stored."""
        if file not in self._sources and file not in self.unreadable:
            sources = self.clips.sources
            if sources.is_array(file):
                self.unreadable[file] = "was an array in memory"
                return None
            try:
                self._sources[file] = Source.at(sources.path(file), sources.name(file))
            except OSError:
                self.unreadable[file] = "is out of reach"
                return None
            if self._sources[file].fingerprint != sources.fingerprint(file):
                self.unreadable[file] = "has changed since it was fitted"
        return None if file in self.unreadable else self._sources[file]

    def give_up(self, file: int, error: InputError) -> None:
        self.unreadable[file] = str(error).partition(". ")[0].rstrip(".")

    @cached_property
    def _shards(self) -> list[tuple[TrackLooks, np.ndarray]]:
        return [(TrackLooks.of(self._tracks, self._memory), np.arange(len(self._tracks)))]

    @cached_property
    def _aspects(self) -> list[float]:
        aspects = np.concatenate([index.aspects for index, _ in self._shards])
        left, chosen = aspects[aspects > 0], list[float]()
        while len(left) and len(chosen) < MOST_ASPECTS:
            values, counts = np.unique(left, return_counts=True)
            chosen.append(float(values[counts.argmax()]))
            left = left[np.abs(np.log(left / chosen[-1])) > np.log(ASPECT_RATIO)]
        return chosen

    def _read_page(self, file: int, page: int) -> Track:
        return self._tracks.with_steps(file, slice(page * PAGE_STEPS, (page + 1) * PAGE_STEPS))

    def _ask(
        self, asking: Windows, pictures: np.ndarray, probes: np.ndarray, lit: Rect, k: int
    ) -> Iterator[Guess]:
        tiling, rows = asking.tiling, np.concatenate([asking.vectors(one) for one in pictures])
        among = sum(len(index.indexes[tiling.name]) for index, _ in self._shards)
        parts = []
        for index, files in self._shards:
            near = index.indexes[tiling.name].nearest(rows, k, LEAST_CORRELATION, among)
            parts.append((*near, files[near.labels["owner"]]))
        queries, labels, correlations, files = map(np.concatenate, zip(*parts, strict=True))
        pictures_of, boxes_of = np.divmod(queries, len(asking.boxes))
        usable = np.flatnonzero((files >= 0) & ~self.excluded[files])
        order = usable[np.lexsort((-correlations[usable], pictures_of[usable]))]
        rank = np.arange(len(order)) - np.searchsorted(pictures_of[order], pictures_of[order])
        for row in order[rank < MOST_GUESSES].tolist():
            step, _, view = labels[row].tolist()
            window = part_of(lit, asking.boxes[boxes_of[row]])
            placement = part_of(window, tiling.tile(view).inverse)
            probe = int(probes[pictures_of[row]])
            yield Guess(correlations[row], probe, int(files[row]), step, placement)


def _by_bars(
    section: Section, probes: Sequence[int], reframed: bool
) -> Iterator[tuple[Rect, np.ndarray]]:
    """The probes with each kind of bars. What seem bars may be a dark scene, so all are tried whole."""
    groups: dict[Rect, list[int]] = {} if reframed or not probes else {WHOLE: list(probes)}
    for probe in probes:
        if (lit := section.probes[probe].lit) != WHOLE or reframed:
            groups.setdefault(lit, []).append(probe)
    return ((lit, np.array(numbers)) for lit, numbers in groups.items())
