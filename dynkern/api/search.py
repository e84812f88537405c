"""The stored clips nearest to a query, with its copies first and placed in time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.choices import (
    choose_kernel,
    resources_in,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.queries import Query, read_queries
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import MAX_COUNT, check_range
from dynkern.basics.progress import log, progress
from dynkern.basics.wording import Option
from dynkern.compute.models import LoadedModels, Models
from dynkern.compute.resources import Resources
from dynkern.copies.clipwise.copies import Mirrored, mention_samples, stills, tracks_of
from dynkern.copies.clipwise.placing import Placing, places
from dynkern.io.tables import Table
from dynkern.kernels.base import Kernel
from dynkern.neighbors.nearest import LARGE, is_large, nearest
from dynkern.neighbors.shortlist import rerank, shortlist
from dynkern.store.clips import Clips

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

COLUMNS = (
    *("query", "rank", "clip", "distance", "match", "mirrored"),
    *("path", "start", "end", "query_start", "query_end"),
)
ALIGNED, FEWEST_ALIGNED = 24, 4  # neighbours of a query in all, and of each of its parts
SPARE = 4  # neighbours, since a placed excerpt swallows the windows that it lies across
SAME_LAG = 0.5  # seconds


@dataclass(frozen=True)
class Hit:
    distance: float
    clip: int
    start: float  # seconds in the stored file
    end: float
    asked: tuple[float, float]  # the same stretch in the query's own time
    match: float | None = None
    mirrored: bool = False


@public
def search(
    self: "Collection",
    queries: PathLike | Iterable[PathLike],
    *,
    k: int = 10,
    exact: bool = False,
    kernel: str | None = None,
    **options: Unpack[KernelOptions],
) -> Table:
    """The k nearest clips to each query.

    Args:
        queries: Stored clips' names, or any files or folders.
        k: Matches for each query.
        exact: Compare all pairs even in a large store, with no shortlist.
        kernel: The name of a kernel; by default the store's own.
    """
    check_range(Option("k"), k, 1, MAX_COUNT)
    if not (names := as_names(queries)):
        raise UsageError("There is no query. Name a stored clip or a video file.")
    resources, clips = resources_in(options), self._clips
    chosen = choose_kernel(kernel, options, clips.manifest)
    sketches = (
        clips.models.load(["sketch"])["sketch"] if is_large(len(clips), chosen, exact) else None
    )
    pictures = stills(clips.models) if len(clips) <= LARGE or exact else None
    finder = _Finder(clips, chosen, resources, sketches, pictures)
    skipped, rows = dict[str, str](), []
    asked = read_queries(names, clips, resources, skipped)
    with progress("Searching", len(asked) * (len(asked) > 1)) as advance:
        for query in asked:
            hits = _merged(clips, finder.hits(query, k))[:k]
            rows += [_row(clips, query, rank, hit) for rank, hit in enumerate(hits, 1)]
            if not hits:
                log.warning(f"The store holds nothing but {query.name}. Fit more clips.")
            advance(1)
    _explain(clips, any(row[4] is None for row in rows if row[1] == 1))
    return Table(COLUMNS, rows, skipped)


@dataclass(frozen=True)
class _Finder:
    clips: Clips
    kernel: Kernel
    resources: Resources
    sketches: np.ndarray | None
    stills: np.ndarray | None  # a large store's would take longer to read than the search takes

    def hits(self, query: Query, k: int) -> Iterator[Hit]:
        """Look-alikes and copies of each part of the query. They may overlap."""
        parts, sides = len(query.models), self._sides(query.models)
        aligned = max(ALIGNED // parts, FEWEST_ALIGNED)
        count = min(max((k + SPARE) * self._crowding(), aligned), len(self.clips))
        barred = np.tile([query.own.start, query.own.stop], (len(sides), 1))
        short = None if self.sketches is None else (sides.arrays["sketch"], self.sketches)
        near = nearest(self.kernel, sides, self.clips.models, count, self.resources, short, barred)
        index = np.where(np.isfinite(near.distance), near.index, -1)
        candidates = [index[:parts, :aligned], index[-parts:, : aligned // 2]]
        if self.stills is not None:  # a calm excerpt moves unlike the busy window that holds it
            pictures = stills(query.models), self.stills
            candidates.append(shortlist(*pictures, aligned // 2, self.resources, barred))
        for part, row in enumerate(query.table):
            for clip, distance in zip(index[part], near.distance[part], strict=True):
                if clip >= 0:
                    start, end = self.clips.table[["start", "end"]][clip]
                    yield Hit(distance, clip, start, end, (row["start"], row["end"]))
            neighbors = dict.fromkeys(int(c) for some in candidates for c in some[part] if c >= 0)
            [track] = tracks_of(query.models[part : part + 1], row["rate"][None])
            if found := list(places(self.clips, track, neighbors, query.own)):
                yield from self._copies(sides[part::parts], found)

    def _sides(self, models: Models) -> LoadedModels:
        """The models and then, if they are of pictures, their mirror images."""
        manifest, names = self.clips.manifest, {*self.kernel.needs, "sketch"}
        both = [models] if manifest.features else [models, Mirrored(models, manifest.settings)]
        loaded = [side.load(names) for side in both]
        arrays = {name: np.concatenate([side[name] for side in loaded]) for name in names}
        return LoadedModels(arrays, np.concatenate([side.digests for side in both]))

    def _crowding(self) -> int:
        """How many stored clips one hit may stand for, once those that overlap are merged."""
        settings = self.clips.manifest.settings
        if settings.split == "random":
            return settings.count
        return 2 * ((settings.clip_frames - 1) // (settings.stride or settings.clip_frames)) + 1

    def _copies(self, sides: Models, found: list[Placing]) -> Iterator[Hit]:
        rows = np.tile([place.clip for place in found], (len(sides), 1))
        distances = rerank(self.kernel, sides, self.clips.models, rows, self.resources)
        for place, both in zip(found, distances.T, strict=True):
            distance = both[int(place.mirrored)]
            if self.kernel.name == "blend":  # any other was asked for by name, and is left as it is
                distance *= place.doubt
            span, asked = (place.start, place.end), (place.start - place.lag, place.end - place.lag)
            yield Hit(distance, place.clip, *span, asked, place.match, place.mirrored)


def _merged(clips: Clips, hits: Iterable[Hit]) -> list[Hit]:
    """The best of each set of overlapping hits, nearest first. Parts of one copy become one."""
    kept: dict[int, list[Hit]] = {}  # by file
    for hit in sorted(hits, key=lambda hit: (hit.distance, hit.match is None, hit.clip)):
        others = kept.setdefault(clips.files[hit.clip], [])
        for place, other in enumerate(others):
            if hit.match and other.match and _continues(hit, other):
                asked = min(hit.asked[0], other.asked[0]), max(hit.asked[1], other.asked[1])
                start, end = min(hit.start, other.start), max(hit.end, other.end)
                others[place] = replace(other, start=start, end=end, asked=asked)
                break
            shared = min(hit.end, other.end) - max(hit.start, other.start)
            if hit.clip == other.clip or shared > 1e-3:
                break
        else:
            others.append(hit)
    found = (hit for others in kept.values() for hit in others)
    return sorted(found, key=lambda hit: (hit.distance, hit.match is None, hit.clip))


def _continues(hit: Hit, other: Hit) -> bool:
    return abs((hit.start - hit.asked[0]) - (other.start - other.asked[0])) < SAME_LAG


def _row(clips: Clips, query: Query, rank: int, hit: Hit) -> tuple[object, ...]:
    times = (round(float(time), 3) + 0.0 for time in (hit.start, hit.end, *hit.asked))
    match = None if hit.match is None else round(hit.match, 4)
    facts = hit.distance, match, hit.mirrored, clips.file_name(hit.clip)
    return query.name, rank, clips.name(hit.clip), *facts, *times


def _explain(clips: Clips, unplaced: bool) -> None:
    digests = clips.models.digests
    if len(digests) > 1 and (digests == digests[0]).all():
        log.warning(f"All {len(clips):,} stored clips are identical, so their order means nothing.")
    elif unplaced:
        mention_samples(clips, "an excerpt")
