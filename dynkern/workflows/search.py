"""The stored clips nearest to a query, with its copies first and placed in time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.compute.shortlist import rerank, shortlist
from dynkern.errors import UsageError
from dynkern.kernels.base import Kernel
from dynkern.limits import MAX_COUNT, check_range
from dynkern.progress import log, progress
from dynkern.store.clips import Clips
from dynkern.store.store import Place
from dynkern.tables import Table
from dynkern.workflows import common
from dynkern.workflows.common import PathLike
from dynkern.workflows.copies import Mirrored, stills, tracks_of
from dynkern.workflows.nearest import LARGE, is_large, nearest
from dynkern.workflows.placing import places
from dynkern.workflows.queries import Query, is_sampled, read_queries

COLUMNS = (
    *("query", "rank", "clip", "distance", "match", "mirrored"),
    *("path", "start", "end", "query_start", "query_end"),
)
ALIGNED, FEWEST_ALIGNED = 24, 4  # neighbours of a query in all, and of each of its parts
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


def search(
    queries: PathLike | Iterable[PathLike],
    *,
    store: Place = None,
    k: int = 10,
    exact: bool = False,
    kernel: str = "blend",
    **options: Any,
) -> Table:
    """The k nearest clips to each query: a stored clip's name, or any file or folder.

    A row with a `match` shows the query's own footage, from `start` to `end` of `path`.
    """
    check_range("-k", k, 1, MAX_COUNT)
    if not (names := common.as_names(queries)):
        raise UsageError("There is no query. Name a stored clip or a video file.")
    resources, clips = common.take_resources(options), common.read_clips(store)
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    sketches = clips.sketches() if is_large(len(clips), chosen, exact) else None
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
        settings, parts = self.clips.manifest.settings, len(query.models)
        aligned = max(ALIGNED // parts, FEWEST_ALIGNED)
        crowding = 2 * settings.clip_frames // (settings.stride or settings.clip_frames) - 1
        if settings.split == "random":
            crowding = settings.count
        count = min(max(k * max(crowding, 1), aligned), len(self.clips))
        barred = np.tile([query.own.start, query.own.stop], (parts, 1))
        index, distance = self._nearest(query.models, count, barred)
        candidates = [index[:, :aligned]]
        if not self.clips.manifest.features:
            candidates += [self._nearest(self._mirrored(query.models), aligned // 2, barred)[0]]
        if self.stills is not None:  # a calm excerpt moves unlike the busy window that holds it
            sides = stills(query.models), self.stills
            candidates += [shortlist(*sides, aligned // 2, self.resources, barred)]
        for part, row in enumerate(query.table):
            for clip, value in zip(index[part], distance[part], strict=True):
                if clip >= 0:
                    start, end = self.clips.table[["start", "end"]][clip]
                    yield Hit(value, clip, start, end, (row["start"], row["end"]))
            neighbors = np.concatenate([some[part] for some in candidates])
            yield from self._copies(query, part, neighbors[neighbors >= 0])

    def _nearest(
        self, models: Models, count: int, barred: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        sides = None
        if self.sketches is not None:
            sides = models.load(["sketch"])["sketch"], self.sketches
        near = nearest(self.kernel, models, self.clips.models, count, self.resources, sides, barred)
        return np.where(np.isfinite(near.distance), near.index, -1), near.distance

    def _copies(self, query: Query, part: int, neighbors: np.ndarray) -> Iterator[Hit]:
        model = query.models[part : part + 1]
        [track] = tracks_of(model, query.table["rate"][part : part + 1])
        found = list(places(self.clips, track, dict.fromkeys(neighbors.tolist()), query.own))
        for mirrored in (False, True):
            if not (some := [place for place in found if place.mirrored == mirrored]):
                continue
            side = self._mirrored(model) if mirrored else model
            rows = np.array([[place.clip for place in some]])
            [distances] = rerank(self.kernel, side, self.clips.models, rows, self.resources)
            if self.kernel.name == "blend":  # any other kernel is asked for by name, and left pure
                distances *= [place.doubt for place in some]
            for distance, place in zip(distances, some, strict=True):
                span, asked = (
                    (place.start, place.end),
                    (place.start - place.lag, place.end - place.lag),
                )
                yield Hit(distance, place.clip, *span, asked, place.match, mirrored)

    def _mirrored(self, models: Models) -> Models:
        return Mirrored(models, self.clips.manifest.settings.size)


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
            if (
                hit.clip == other.clip
                or min(hit.end, other.end) - max(hit.start, other.start) > 1e-3
            ):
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
    elif unplaced and (is_sampled(clips.table) & clips.table["whole"].astype(bool)).any():
        log.warning(
            "Long files are stored as samples, so an excerpt of one may be missed. "
            "To find excerpts, fit into another --store with --split windows."
        )
