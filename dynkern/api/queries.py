"""The queries of a search, as models: stored clips as they are, and new files freshly fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dynkern.compute.models import LoadedModels, Models
from dynkern.compute.resources import Resources
from dynkern.copies.clipwise.copies import is_sampled
from dynkern.fitting.jobs import new_jobs
from dynkern.fitting.run import in_memory, skip
from dynkern.store.clips import Clips
from dynkern.store.records import Manifest
from dynkern.video.settings import FitSettings
from dynkern.video.sources import Source, find_sources

Parts = list[Clips]


@dataclass(frozen=True)
class Query:
    name: str
    models: Models  # of the whole, or of its parts, or of both
    table: np.ndarray  # their catalog rows
    own: range = range(0)  # the stored clips that are the query itself, or overlap it


def read_queries(
    names: Sequence[str], clips: Clips, resources: Resources, skipped: dict[str, str]
) -> list[Query]:
    """The queries in the order given. Each that cannot be used is added to `skipped`."""
    wanted: dict[str, Query | Source] = {}
    for name in names:
        sources, problems = find_sources([name])
        if not sources and len(rows := clips.find(name)):  # part of a file, or a file now gone
            wanted[name] = _stored(name, clips, rows)
            continue
        for unusable, reason in problems:
            skip(skipped, unusable, reason)
        for source in sources:
            rows = clips.find(source.path)
            same = len(rows) and _fingerprint(clips, rows[0]) == source.fingerprint
            wanted[source.name] = _stored(source.name, clips, rows) if same else source
    new = [source for source in wanted.values() if isinstance(source, Source)]
    for source, parts in _fitted(new, clips.manifest, resources, skipped).items():
        table = np.concatenate([part.table for part in parts])
        models = LoadedModels(
            {
                name: np.concatenate([part.models.load([name])[name] for part in parts])
                for name in parts[0].models.array_names()
            },
            table["digest"],
        )
        wanted[source.name] = Query(source.name, models, table)
    return [query for query in wanted.values() if isinstance(query, Query)]


def _fingerprint(clips: Clips, clip: int) -> str:
    return clips.ledger.fingerprints[clips.files[clip]]


def _stored(name: str, clips: Clips, rows: np.ndarray) -> Query:
    table, file = clips.table[rows], np.flatnonzero(clips.files == clips.files[rows[0]])
    start, end = table["start"].min() + 1e-3, table["end"].max() - 1e-3
    own = file[(clips.table["end"][file] > start) & (clips.table["start"][file] < end)]
    own = np.union1d(own, rows)
    return Query(name, clips.models[rows], table, range(own[0], own[-1] + 1))


def _fitted(
    sources: list[Source], manifest: Manifest, resources: Resources, skipped: dict[str, str]
) -> dict[Source, Parts]:
    """Each source as one clip, and also in parts if it is unlike the store's clips in length."""

    def fit(sources: list[Source], settings: FitSettings) -> Iterator[tuple[Source, Parts]]:
        clips = in_memory(
            new_jobs(sources, None), replace(manifest, settings=settings), resources, skipped
        )
        for source in sources:
            yield from [
                (source, [clips.subset(np.array([i])) for i in rows])
                for rows in [clips.find(source.path)]
                if len(rows)
            ]

    settings = manifest.settings
    wholes = dict(fit(sources, replace(settings, split="file", stride=None)))
    long = [source for source, [whole] in wholes.items() if _needs_parts(whole.table[0], settings)]
    split = "shots" if settings.split == "shots" else "windows"
    for source, parts in fit(long, replace(settings, split=split, stride=None)):
        # Samples of a long file are comparable only with other such samples.
        useless = settings.split != "file" and is_sampled(wholes[source][0].table[0])
        wholes[source] = parts if useless or len(parts) == 1 else wholes[source] + parts
    return wholes


def _needs_parts(row: np.ndarray, settings: FitSettings) -> bool:
    if is_sampled(row) or settings.split == "shots":
        return True
    return bool(row["frames"] >= 2 * settings.clip_frames)
