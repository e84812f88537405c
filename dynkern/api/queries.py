"""The queries of a search, as clips: stored ones as they are, and the rest freshly fitted."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.compute.resources import Resources
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track
from dynkern.fitting.run import in_memory, skip
from dynkern.fitting.task import Job
from dynkern.models.table import named
from dynkern.store.clips import Clips
from dynkern.video.ranges import Span, split_range
from dynkern.video.source import Source
from dynkern.video.sources import find_sources

Queries = PathLike | ArrayLike | Iterable[PathLike | ArrayLike] | Mapping[Any, ArrayLike]

LEFT_OUT = 0.15  # of a short query, that its one window may leave out
TOUCH = 1e-3  # seconds by which clips overlap when they only touch


@dataclass(frozen=True)
class Query:
    name: str
    clips: Clips  # of one file: the query as a whole, or its windows or shots
    span: Span | None = None  # if it is only part of that file
    own: range = range(0)  # the stored clips that are the query itself, or overlap it

    def track(self) -> Track:
        [track] = StoredTracks(self.clips, quiet=True)
        return track.during(*self.span) if self.span else track

    def is_itself(self, file: slice, stretch: Stretch) -> bool:
        """Is this stretch of the stored file with these clips merely where the query came from?"""
        if not self.own or not file.start <= self.own.start < file.stop:
            return False
        start, end = self.span or (0, np.inf)
        return min(end, stretch.other_end) - max(start, stretch.other_start) > stretch.seconds / 2


class _Wanted(NamedTuple):
    """A query that has yet to be fitted."""

    source: Source
    span: Span | None = None
    own: range = range(0)


def read_queries(
    queries: Queries,
    clips: Clips,
    models: Iterable[str],
    resources: Resources,
    skipped: dict[str, str],
) -> list[Query]:
    """In the order given, with these models. Each that cannot be used is added to `skipped`."""
    asked: dict[str, Query | _Wanted] = {}
    for query in _listed(queries):
        if isinstance(query, Source):
            asked[query.name] = _Wanted(query)
        else:
            asked |= _by_name(query, clips, skipped)
    chosen = tuple(named([*models, "footage"]))
    wanted = {name: query for name, query in asked.items() if isinstance(query, _Wanted)}
    jobs = {n: Job(replace(q.source, name=n), chosen, span=q.span) for n, q in wanted.items()}
    fitted = _fit_like(clips, list(jobs.values()), resources, skipped)
    for name, job in jobs.items():
        if job.path in fitted:
            asked[name] = Query(name, fitted[job.path], job.span, wanted[name].own)
    return [query for query in asked.values() if isinstance(query, Query)]


def _listed(queries: Any) -> list[str | Source]:
    if isinstance(queries, Mapping):
        listed: list[str | Source] = [Source.of_array(str(k), v) for k, v in queries.items()]
    elif isinstance(queries, str | os.PathLike):
        listed = [os.fspath(queries)]
    elif hasattr(queries, "__array__") and np.asarray(queries).dtype.kind in "biuf":
        listed = [Source.of_array("query", queries)]
    else:
        listed = [
            os.fspath(one)
            if isinstance(one, str | os.PathLike)
            else Source.of_array(f"query {n}", one)
            for n, one in enumerate(queries)
        ]
    if not listed:
        raise UsageError("There is no query. Name a stored clip or a video file.")
    return listed


def _by_name(
    name: str, clips: Clips, skipped: dict[str, str]
) -> Iterator[tuple[str, Query | _Wanted]]:
    """The queries that a name stands for. A file is read only if the store has not got it."""
    file, span = (name, None) if name in clips.ledger.latest else split_range(name)
    is_array = not Path(file).is_absolute() and file in clips.ledger.latest
    sources, problems = ([], []) if is_array else find_sources([file])
    if not sources and len(rows := _during(clips, file, span)):  # only its stored clips are left
        window = _window(clips, file, span)
        yield name, _stored(name, clips, window if len(window) else rows, span)
        return
    for unusable, reason in problems:
        skip(skipped, unusable, reason)
    for source in sources:
        shown, rows = source.name + name[len(file) :], _during(clips, source.path, span)
        if not len(rows) or clips.ledger.fingerprints[clips.files[rows[0]]] != source.fingerprint:
            yield shown, _Wanted(source, span)
        elif len(window := _window(clips, source.path, span)):
            yield shown, _stored(shown, clips, window, span)
        else:
            yield shown, _Wanted(source, span, range(rows[0], rows[-1] + 1))


def _window(clips: Clips, file: str, span: Span | None) -> np.ndarray:
    """The stored clip of a file that is exactly `span`, or all of them."""
    return clips.find(f"{file}#t={span[0]},{span[1]}" if span else file)


def _during(clips: Clips, file: str, span: Span | None) -> np.ndarray:
    """The stored clips of a file that share time with `span`, or all of them."""
    rows = clips.find(file)
    if span is None:
        return rows
    table = clips.table[rows]
    return rows[(table["end"] > span[0] + TOUCH) & (table["start"] < span[1] - TOUCH)]


def _stored(name: str, clips: Clips, rows: np.ndarray, span: Span | None) -> Query:
    own = np.union1d(_during(clips, clips.path(rows[0]), span), rows)
    return Query(name, clips.subset(rows), span, range(own[0], own[-1] + 1))


def _fit_like(
    clips: Clips, jobs: list[Job], resources: Resources, skipped: dict[str, str]
) -> dict[str, Clips]:
    """Each job's clips, by its path, of about the length of the stored ones."""

    def fit(jobs: list[Job], split: str) -> dict[str, Clips]:
        settings = replace(clips.manifest.settings, split=split, stride=None)
        fitted = in_memory(jobs, replace(clips.manifest, settings=settings), resources, skipped)
        files = fitted.sources
        return {files.path(file): fitted.of_files([file]) for file in range(len(files))}

    split = clips.manifest.settings.split
    found = fit(jobs, split if split in ("file", "shots") else "windows")
    # A lone window may leave out half of a query, which is then short enough to be read again.
    cut_short = [job for job in jobs if job.path in found and _is_cut_short(found[job.path])]
    return found | fit(cut_short, "file")


def _is_cut_short(clips: Clips) -> bool:
    if len(clips) > 1 or clips.table["whole"][0]:
        return False
    [row], [track] = clips.table, StoredTracks(clips)
    return bool(row["end"] - row["start"] < (1 - LEFT_OUT) * track.seconds)
