"""What a query finds: clips that move like it, and stretches that are its own footage."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import some
from dynkern.basics.wording import Call, Message
from dynkern.compute.models import LoadedModels, Models
from dynkern.compute.resources import Resources
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Stretch
from dynkern.finding.queries import Query
from dynkern.kernels.base import Kernel
from dynkern.models.table import mirror
from dynkern.neighbors.lists import TOUCH_SECONDS
from dynkern.neighbors.shortlist import rerank
from dynkern.neighbors.space import ClipSpace
from dynkern.store.clips import Clips

SPARE_NEIGHBORS = 4  # So many more are sought, since a copy displaces the windows that it overlaps.
COPY_SCALE = 0.25  # A verified copy's distance is multiplied by this, or by less.


@dataclass(frozen=True)
class Hit:
    distance: float
    clip: int
    start: float  # seconds in the stored file
    end: float
    query_start: float
    query_end: float
    match: float | None = None  # of a verified copy
    mirrored: bool = False


@dataclass(frozen=True)
class Finder:
    clips: Clips
    kernel: Kernel
    resources: Resources
    exact: bool

    @property
    def favours_copies(self) -> bool:
        """Copies come first under the default kernel. One chosen by name keeps its own order."""
        return self.kernel.name in ("blend", self.clips.manifest.kernel)

    def look_alikes(self, query: Query, k: int) -> Iterator[Hit]:
        """Enough for k to remain once those that overlap are dropped."""
        models, table = query.clips.models, self.clips.table
        count = min((k + SPARE_NEIGHBORS) * self._crowding(), len(self.clips))
        excluded = np.tile([query.own.start, query.own.stop], (len(models), 1))
        near = self._space.nearest(count, query.clips, excluded)
        parts = query.clips.table
        for part, index, distances in zip(parts, near.index, near.distance, strict=True):
            for clip, distance in zip(index, distances, strict=True):
                if np.isfinite(distance):
                    there = table["start"][clip], table["end"][clip]
                    yield Hit(distance, clip, *there, part["start"], part["end"])

    def copies(self, queries: Sequence[Query], required: bool) -> list[list[Hit]]:
        """For each query. Unless `required`, a store that has no tracks gives none."""
        from dynkern.copies.align.find import against

        hits: list[list[Hit]] = [[] for _ in queries]
        try:
            stored = StoredTracks(self.clips)
        except StoreError as lack:
            if required:
                raise
            log.warning(Message(lack.message, " Until then, no hit is known to be a copy."))
            return hits
        tracks = [query.track() for query in queries]
        memory, jobs = self.resources.budget, self.resources.workers
        pairs = against(tracks, stored, memory=memory, jobs=jobs, exact=self.exact)
        for number, file, stretches in pairs:
            query, seconds = queries[number], tracks[number].seconds
            hits[number] += [
                self._copy(query, seconds, file, stretch)
                for stretch in stretches
                if not query.is_itself(file, stretch)
            ]
        return hits

    def ranked(self, copies: Iterable[Hit], look_alikes: Iterable[Hit]) -> list[Hit]:
        """Nearest first. Of hits that overlap in one file, a copy is kept, or else the nearest."""

        def rank(hit: Hit) -> tuple[bool, float, int]:
            return self.favours_copies and hit.match is None, hit.distance, hit.clip

        kept: dict[int, list[Hit]] = defaultdict(list)  # by file
        for hit in copies:
            kept[self.clips.files[hit.clip]].append(hit)
        for hit in sorted(look_alikes, key=rank):
            others = kept[self.clips.files[hit.clip]]
            overlaps = (min(hit.end, other.end) - max(hit.start, other.start) for other in others)
            if not any(seconds > TOUCH_SECONDS for seconds in overlaps):
                others.append(hit)
        return sorted((hit for hits in kept.values() for hit in hits), key=rank)

    @cached_property
    def _space(self) -> ClipSpace:
        return ClipSpace.of(self.clips, self.kernel, self.resources, self.exact)

    def _crowding(self) -> int:
        """How many stored clips one hit may stand for, once those that overlap are dropped."""
        settings = self.clips.manifest.settings
        if settings.split == "random":
            return settings.count
        return 2 * ((settings.clip_frames - 1) // (settings.stride or settings.clip_frames)) + 1

    def _copy(self, query: Query, seconds: float, file: int, stretch: Stretch) -> Hit:
        """The hit for a stretch that a query of so many `seconds` shares with a stored file."""
        rows = self.clips.sources.clips_of(file)
        table, there = self.clips.table[rows], (stretch.other_start, stretch.other_end)
        clip = rows.start + _holder(table, *there)
        part = _holder(query.clips.table, stretch.start, stretch.end)
        model: Models = query.clips.models[part : part + 1]
        if stretch.mirrored:
            flipped = mirror(model.load(self.kernel.needs), self.clips.manifest.settings)
            model = LoadedModels(flipped, ~model.digests)  # negative, and so no stored clip's
        other = self.clips.models[clip : clip + 1]
        [[distance]] = rerank(self.kernel, model, other, np.zeros((1, 1), int), self.resources)
        if self.favours_copies:
            share = max(stretch.seconds / seconds, stretch.other_seconds / table["end"].max())
            distance *= COPY_SCALE * (1 - stretch.match * min(share, 1))
        here = stretch.start, stretch.end
        return Hit(distance, clip, *there, *here, stretch.match, stretch.mirrored)


def _holder(table: np.ndarray, start: float, end: float) -> int:
    """Which of these clips holds the most of a stretch of time, or lies nearest to it."""
    return int(np.argmax(np.minimum(table["end"], end) - np.maximum(table["start"], start)))


def mention_short_shots(queries: Collection[str]) -> None:
    """Say what was not looked for in these queries, of which some footage was not found."""
    if queries:
        cause = (
            "Shots shorter than about 3 s, and those that are reversed, frozen or much retimed, "
            f"were not looked for. To trace those in {some(queries)}, run "
        )
        log.info(Message(cause, Call("conform"), "."))
