"""The queries of a search, as clips: stored ones as they are, and the rest freshly fitted."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.compute.resources import Resources
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track
from dynkern.fitting.jobs import Job
from dynkern.fitting.run import in_memory, skip
from dynkern.models.table import named
from dynkern.neighbors.lists import TOUCH_SECONDS
from dynkern.store.clips import Clips
from dynkern.video.ranges import Span, split_range
from dynkern.video.source import Source
from dynkern.video.walk import find_sources

Queries = PathLike | ArrayLike | Iterable[PathLike | ArrayLike] | Mapping[Any, ArrayLike]

MAX_LEFT_OUT_SHARE = 0.15  # If a short query's one window leaves out more, it is fitted whole.


@dataclass(frozen=True)
class Query:
    name: str
    clips: Clips  # of one file: the query as a whole, or its windows or shots
    span: Span | None = None  # if it is only part of that file
    own: range = range(0)  # the stored clips that are the query itself, or overlap it
    file: int | None = None  # the stored file that it comes from

    def track(self) -> Track:
        [track] = StoredTracks(self.clips, quiet=True)
        return track.during(*self.span) if self.span else track

    def is_itself(self, file: int, stretch: Stretch) -> bool:
        """Is this stretch of a stored file merely where the query came from?"""
        if file != self.file:
            return False
        start, end = self.span or (0, np.inf)
        return min(end, stretch.other_end) - max(start, stretch.other_start) > stretch.seconds / 2


class _Wanted(NamedTuple):
    """A query that has yet to be fitted."""

    source: Source
    span: Span | None = None
    own: range = range(0)
    file: int | None = None


def read_queries(
    queries: Queries,
    clips: Clips,
    models: Iterable[str],
    resources: Resources,
    skipped: dict[str, str],
) -> list[Query]:
    """In the order given, with these models. Each that cannot be used is added to `skipped`."""
    asked: dict[str, Query | _Wanted] = {}
    for given in _listed(queries):
        if isinstance(given, Source):
            asked[given.name] = _Wanted(given)
        else:
            asked |= _by_name(given, clips, skipped)
    chosen = tuple(named([*models, "footage"]))
    wanted = {name: query for name, query in asked.items() if isinstance(query, _Wanted)}
    jobs = {n: Job(replace(q.source, name=n), chosen, span=q.span) for n, q in wanted.items()}
    fitted = _fit_like(clips, list(jobs.values()), resources, skipped)
    for name, query in wanted.items():
        if (path := jobs[name].path) in fitted:
            asked[name] = Query(name, fitted[path], query.span, query.own, query.file)
    return [query for query in asked.values() if isinstance(query, Query)]


def _listed(queries: Any) -> list[str | Source]:
    is_array = hasattr(queries, "__array__") and np.asarray(queries).dtype.kind in "biuf"
    if isinstance(queries, Mapping):
        listed: list[str | Source] = [Source.of_array(str(k), v) for k, v in queries.items()]
    elif is_array or isinstance(queries, str | os.PathLike) or not np.iterable(queries):
        listed = [_name_or_array(queries, "query")]
    else:
        listed = [_name_or_array(one, f"query {number}") for number, one in enumerate(queries)]
    if not listed:
        raise UsageError("There is no query. Name a stored clip or a video file.")
    return listed


def _name_or_array(query: Any, array_name: str) -> str | Source:
    if isinstance(query, str | os.PathLike):
        return os.fspath(query)
    if query is None or isinstance(query, Number):
        raise UsageError(f"{query} is no query. Give an array, or the name of a clip or a file.")
    return Source.of_array(array_name, query)


def _by_name(
    name: str, clips: Clips, skipped: dict[str, str]
) -> Iterator[tuple[str, Query | _Wanted]]:
    """The queries that a name stands for. A file is read only if the store has not got it."""
    file, span = (name, None) if name in clips.ledger.latest else split_range(name)
    is_array = not Path(file).is_absolute() and file in clips.ledger.latest
    sources, problems = ([], []) if is_array else find_sources([file])
    if not sources and len(rows := _during(clips, file, span)):  # only its stored clips are left
        if not len(window := _window(clips, file, span)):
            window = rows
            log.warning(
                f"The frames of {file} are not at hand. For motion, the stored clips that the "
                f"range overlaps are compared in place of {name}."
            )
        yield name, _stored(name, clips, window, span)
        return
    for unusable, reason in problems:
        skip(skipped, unusable, reason)
    for source in sources:
        shown = source.name + name[len(file) :]
        yield shown, _of_source(shown, source, span, clips)


def _of_source(name: str, source: Source, span: Span | None, clips: Clips) -> Query | _Wanted:
    rows = clips.find(source.path)
    file = int(clips.sources.of_clips[rows[0]]) if len(rows) else None
    if file is None or clips.sources.fingerprint(file) != source.fingerprint:
        return _Wanted(source, span)
    if len(window := _window(clips, source.path, span)):
        return _stored(name, clips, window, span)
    return _Wanted(source, span, _as_range(_during(clips, source.path, span)), file)


def _window(clips: Clips, file: str, span: Span | None) -> np.ndarray:
    """The stored clip of a file that is exactly `span`, or all of them."""
    return clips.find(f"{file}#t={span[0]},{span[1]}" if span else file)


def _during(clips: Clips, file: str, span: Span | None) -> np.ndarray:
    """The stored clips of a file that share time with `span`, or all of them."""
    rows = clips.find(file)
    if span is None:
        return rows
    table, start, end = clips.table[rows], span[0] + TOUCH_SECONDS, span[1] - TOUCH_SECONDS
    return rows[(table["end"] > start) & (table["start"] < end)]


def _stored(name: str, clips: Clips, rows: np.ndarray, span: Span | None) -> Query:
    own = np.union1d(_during(clips, clips.path(rows[0]), span), rows)
    file = int(clips.sources.of_clips[rows[0]])
    return Query(name, clips.subset(rows), span, _as_range(own), file)


def _as_range(rows: np.ndarray) -> range:
    return range(rows[0], rows[-1] + 1) if len(rows) else range(0)


def _fit_like(
    clips: Clips, jobs: list[Job], resources: Resources, skipped: dict[str, str]
) -> dict[str, Clips]:
    """Each job's clips, by its path, of about the length of the stored ones."""

    def fit(jobs: list[Job], split: str) -> dict[str, Clips]:
        settings = replace(clips.manifest.settings, split=split, stride=None)
        fitted = in_memory(jobs, replace(clips.manifest, settings=settings), resources, skipped)
        return {path: fitted.of_files([file]) for file, path in enumerate(fitted.sources.paths)}

    split = clips.manifest.settings.split
    found = fit(jobs, split if split in ("file", "shots") else "windows")
    # A lone window may leave out half of a query, which is then short enough to be read again.
    cut_short = [job for job in jobs if job.path in found and _is_cut_short(found[job.path])]
    return found | fit(cut_short, "file")


def _is_cut_short(clips: Clips) -> bool:
    if len(clips) > 1 or clips.table["whole"][0]:
        return False
    [row], [track] = clips.table, StoredTracks(clips)
    return bool(row["end"] - row["start"] < (1 - MAX_LEFT_OUT_SHARE) * track.seconds)
