"""The stored files as the possible sources of a cut: their index, their tracks, and the files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.compute.resources import Resources
from dynkern.copies.conform.index import LookIndex
from dynkern.copies.conform.looks import part_of, resampled
from dynkern.copies.conform.section import CutSection
from dynkern.copies.conform.tiles import LOOK_SHARDS, TILINGS, Windows, changes, windows
from dynkern.copies.index.shards import Shard, shards
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.copies.track import Track
from dynkern.store.clips import Clips
from dynkern.video.source import Source

MIN_CORRELATION = 0.6
NEAREST = 6  # looks that each central window asks for; a reframed one asks for two
MAX_COPIES = 48
MAX_GUESSES = 12  # for one probe and one tiling
ASPECT_RATIO = 1.08  # shapes closer than this are asked for as one
MAX_ASPECTS = 8  # the commonest; other shapes are found only if the cut shows them whole
PAGE_STEPS = 512  # of a track, that are read together
HELD_PAGES = 128


class Guess(NamedTuple):
    """A probe of the cut may show this moment of this file."""

    correlation: float
    probe: int
    file: int
    time: float
    placement: Rect


class Archive:
    """Files are numbered as in `clips.sources`."""

    def __init__(self, clips: Clips, resources: Resources) -> None:
        self.clips, self.fps = clips, clips.manifest.settings.fps
        self.excluded = np.zeros(len(clips.sources), bool)  # the cuts themselves
        self.unreadable: dict[int, str] = {}  # each file that was needed, and why it is of no use
        self._tracks, self._resources = StoredTracks(clips), resources
        self._sources: dict[int, Source] = {}
        self._page = lru_cache(HELD_PAGES)(self._read_page)

    def leave_out(self, cuts: Sequence[Source]) -> None:
        """A cut that is stored too, under any name, is no source of itself or of another cut."""
        sources = self.clips.sources
        known = {cut.path for cut in cuts} | {cut.fingerprint for cut in cuts}
        for file in range(len(sources)):
            self.excluded[file] = not known.isdisjoint(
                (sources.path(file), sources.fingerprint(file))
            )

    def seconds(self) -> np.ndarray:
        """The length of each file. One that has no track counts as far as its clips reach."""
        sources, names = self.clips.sources, ["footage/end"]
        seconds = self.clips.table["end"][sources.bounds[1:] - 1]
        tracked = sources.models.has(names)
        if tracked.any():
            seconds[tracked] = sources.models[np.flatnonzero(tracked)].load(names)[names[0]]
        return seconds

    def guesses(self, section: CutSection, probes: Sequence[int], reframed: bool) -> list[Guess]:
        """What the index has for these probes. If `reframed`, closer views are tried instead."""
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

    def copies(self, of: Guess) -> list[Guess]:
        """Other places whose whole picture, plain or mirrored, is like that of a stored moment."""
        [picture] = self.during(of.file, of.time, of.time).frames.astype(np.float32)
        [asking, *_] = windows(picture.shape, (), reframed=False)
        found = self._ask(asking, picture[None], np.array([of.probe]), WHOLE, MAX_COPIES)
        return [g._replace(placement=part_of(of.placement, g.placement)) for g in found]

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
    def _shards(self) -> list[Shard]:
        """All are open together, as mapped files, since each round of a search asks them all."""
        asked = LOOK_SHARDS, self._tracks, self._resources.budget, self._resources.workers
        held, unmapped = list[Shard](), 0
        for shard in shards(*asked):
            unmapped += sum(a.nbytes for a in shard.arrays.values() if not isinstance(a, np.memmap))
            held = [*held, shard] if unmapped < self._resources.budget / 2 else []
        # If those just built were too large to hold, they are now in the cache and can be mapped.
        return held or list(shards(*asked))

    @cached_property
    def _indexes(self) -> dict[str, list[LookIndex]]:
        """For each tiling, that of each shard."""
        return {
            t.name: [LookIndex(shard.arrays[t.name]) for shard in self._shards] for t in TILINGS
        }

    @cached_property
    def _aspects(self) -> list[float]:
        aspects = np.concatenate([shard.arrays["aspects"] for shard in self._shards])
        left, chosen = aspects[aspects > 0], list[float]()
        while len(left) and len(chosen) < MAX_ASPECTS:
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
        indexes, parts = self._indexes[tiling.name], []
        for index, shard in zip(indexes, self._shards, strict=True):
            near = index.nearest(rows, k, MIN_CORRELATION, among=sum(map(len, indexes)))
            owners, steps = near.labels["owner"], near.labels["moment"] + 0.5
            times = shard.arrays["starts"][owners] + shard.arrays["steps"][owners] * steps
            parts.append((*near, shard.tracks[owners], times))
        queries, labels, correlations, files, times = map(np.concatenate, zip(*parts, strict=True))
        pictures_of, boxes_of = np.divmod(queries, len(asking.boxes))
        usable = np.flatnonzero((files >= 0) & ~self.excluded[files])
        order = usable[np.lexsort((-correlations[usable], pictures_of[usable]))]
        rank = np.arange(len(order)) - np.searchsorted(pictures_of[order], pictures_of[order])
        for row in order[rank < max(k, MAX_GUESSES)].tolist():
            view = int(labels["view"][row])
            window = part_of(lit, asking.boxes[boxes_of[row]])
            placement = part_of(window, tiling.tile(view).inverse)
            probe = int(probes[pictures_of[row]])
            yield Guess(correlations[row], probe, int(files[row]), float(times[row]), placement)


def _by_bars(
    section: CutSection, probes: Sequence[int], reframed: bool
) -> Iterator[tuple[Rect, np.ndarray]]:
    """The probes by their bars. Those may be only a dark scene, so all are also tried whole."""
    groups: dict[Rect, list[int]] = {} if reframed or not probes else {WHOLE: list(probes)}
    for probe in probes:
        if (lit := section.probes[probe].lit) != WHOLE or reframed:
            groups.setdefault(lit, []).append(probe)
    return ((lit, np.array(numbers)) for lit, numbers in groups.items())
