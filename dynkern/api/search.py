"""The stored clips nearest to a query, with its copies first and placed in time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_space
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import MAX_COUNT, check_choice, check_whole
from dynkern.basics.progress import log, progress
from dynkern.basics.wording import Message, Option
from dynkern.copies.stretch import MIN_OWN_SECONDS
from dynkern.finding.hits import Finder, Hit, mention_short_shots
from dynkern.finding.queries import Queries, Query, read_queries
from dynkern.finding.saving import check_folder, save_stretches
from dynkern.finding.vector_queries import read_vector_queries, those_with_vectors, vectors_among
from dynkern.io.tables import Table
from dynkern.neighbors.space import ClipSpace
from dynkern.store.clips import Clips
from dynkern.store.given import vector_length
from dynkern.video.ranges import uncovered

COLUMNS = (
    *("query", "rank", "clip", "distance", "match", "mirrored"),
    *("path", "start", "end", "query_start", "query_end"),
)


class _Ranked(NamedTuple):
    query: Query
    rank: int
    hit: Hit


class SearchMixin(CollectionBase):
    @public
    def search(
        self,
        queries: Queries,
        *,
        k: int = 10,
        only_copies: bool = False,
        sort: str = "distance",
        save: PathLike | None = None,
        exact: bool = False,
        kernel: str | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """The k nearest clips to each query. Its verified copies have a `match`, and come first.

        Args:
            queries: One or many of: an array, a clip's name, a file or a folder, and a range of a
                file such as "film.mp4#t=13.5,19". A mapping gives arrays names. If the clips have
                given vectors, a query may be a vector, a matrix of several, or a file of them.
            k: Hits for each query.
            only_copies: Leave out the clips that merely move alike.
            sort: "distance", or "time" to list each query's hits by file and time.
            save: A folder to write the hits to, as clips. The column `saved` names them.
            exact: Compare with everything even in a large store, with no shortlist or index.
        """
        check_whole(Option("k"), k, 1, MAX_COUNT)
        check_choice(Option("sort"), sort, ("distance", "time"))
        queries = list(queries) if isinstance(queries, Iterator) else queries
        vectors = _vectors_among(queries, self._clips, kernel)
        if vectors and "vector_weight" not in options:
            kernel = kernel or "cosine"
        space = choose_space(self._clips, kernel, options)
        clips, resources = space.clips, space.resources
        finder = Finder(clips, space.kernel, resources, exact)
        if save is not None:
            check_folder(Path(save), clips)
        skipped, found = dict[str, str](), list[_Ranked]()
        asked = _read(vectors, queries, space, skipped)
        if only_copies and vectors:
            raise UsageError("A vector has no footage to copy. Drop ", Option("only_copies"), ".")
        has_footage = only_copies or (clips.manifest.has_footage and not vectors)
        copied = finder.copies(asked, only_copies) if has_footage else [[] for _ in asked]
        with progress("Searching", len(asked) if len(asked) > 1 else 0) as advance:
            for query, copies in zip(asked, copied, strict=True):
                look_alikes = () if only_copies else finder.look_alikes(query, k)
                hits = finder.ranked(copies, look_alikes)[:k]
                ranked = [_Ranked(query, rank, hit) for rank, hit in enumerate(hits, 1)]
                if sort == "time":
                    ranked.sort(key=lambda one: (one.hit.clip, one.hit.start))
                found += ranked
                if not hits:
                    _explain_nothing(query, clips, only_copies)
                advance(1)
        if has_footage and not clips.manifest.features:
            pairs = zip(asked, copied, strict=True)
            mention_short_shots([query.name for query, hits in pairs if _has_rest(query, hits)])
        if len(clips) > 1 and (clips.models.digests == clips.models.digests[0]).all():
            log.warning(
                f"All {len(clips):,} stored clips are identical, so their order means nothing."
            )

        rows = [_row(clips, *one) for one in found]
        if save is None:
            return Table(COLUMNS, rows, skipped)
        stretches = [(hit.clip, (hit.start, hit.end)) for _, _, hit in found]
        saved = save_stretches(clips, stretches, Path(save), resources, skipped)
        rows = [(*row, saved.get(stretch)) for row, stretch in zip(rows, stretches, strict=True)]
        return Table([*COLUMNS, "saved"], rows, skipped)


def _vectors_among(queries: Queries, clips: Clips, kernel: str | None) -> dict[str, Any]:
    """In a store of series, an array is a series too, unless the kernel says otherwise."""
    is_cosine = (kernel or clips.manifest.kernel) == "cosine"
    if is_cosine or (vector_length(clips) and not clips.manifest.features):
        return vectors_among(queries, clips)
    return {}


def _read(
    vectors: dict[str, Any], queries: Queries, space: ClipSpace, skipped: dict[str, str]
) -> list[Query]:
    if vectors and space.kernel.models:
        raise UsageError("A vector has no motion to compare. Use ", Option("kernel", "cosine"), ".")
    if vectors:
        return read_vector_queries(vectors, space.clips, skipped)
    asked = read_queries(queries, space.clips, space.kernel.models, space.resources, skipped)
    return those_with_vectors(asked, skipped) if space.kernel.uses_vectors else asked


def _has_rest(query: Query, copies: list[Hit]) -> bool:
    """Is there some part of the query that none of its copies covers?"""
    table = query.clips.table
    whole = table["start"].min(), table["end"].max()
    found = [(hit.query_start, hit.query_end) for hit in copies]
    return not copies or bool(uncovered(whole, found, MIN_OWN_SECONDS))


def _row(clips: Clips, query: Query, rank: int, hit: Hit) -> tuple[object, ...]:
    spans = hit.start, hit.end, hit.query_start, hit.query_end
    match = None if hit.match is None else round(hit.match, 4)
    facts = hit.distance, match, hit.mirrored, clips.file_name(hit.clip)
    times = (round(float(time), 3) + 0.0 for time in spans)  # adding 0 turns -0 into 0
    return query.name, rank, clips.name(hit.clip), *facts, *times


def _explain_nothing(query: Query, clips: Clips, only_copies: bool) -> None:
    if only_copies:
        log.warning(f"No copy of {query.name} was found in the store.")
    elif query.span and clips.manifest.settings.split == "file":
        cause = f"The file of {query.name} is the store's one clip. "
        remedy = "To find moments that are alike, fit a store with "
        log.warning(Message(cause, remedy, Option("split", "windows"), "."))
    else:
        log.warning(f"The store holds nothing but {query.name}. Fit more clips.")
