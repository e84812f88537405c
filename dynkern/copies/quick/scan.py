"""A quick scan from start to end: from sources to the groups that are likely to be copies."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from dynkern.basics.errors import InputError, StoreError
from dynkern.basics.progress import progress
from dynkern.compute.workers import Workers
from dynkern.copies.quick.cache import SampleCache
from dynkern.copies.quick.files import ScannedFile, Skip, distinct_files, with_digests
from dynkern.copies.quick.grouping import EQUAL_LENGTH_SHARE, linked_groups
from dynkern.copies.quick.links import Link, find_links
from dynkern.copies.quick.sample import Sample, read_sample
from dynkern.store.base import MemoryStore, Store
from dynkern.store.disk import DiskStore
from dynkern.video.source import Source


class LikelyCopy(NamedTuple):
    file: ScannedFile
    sample: Sample
    distance: float  # one less the match of the link that holds it in its group
    note: str


class Scan(NamedTuple):
    groups: list[list[LikelyCopy]]  # each begins with the file that is probably the best
    files: int  # that were compared


def scan(sources: list[Source], place: DiskStore, jobs: int, skip: Skip) -> Scan:
    """The store at `place` serves only as a cache, and need not exist."""
    store = _usable(place)
    identical = defaultdict[str, list[ScannedFile]](list)
    for file in with_digests(distinct_files(sources, skip), store, skip):
        identical[file.key].append(file)
    with Workers(jobs) as workers:
        samples = _samples(identical, store, workers, skip)
    keys = [key for key in identical if key in samples]
    ordered = [samples[key] for key in keys]
    links = find_links(ordered) if len(keys) > 1 else []
    groups = []
    for held in linked_groups([sample.seconds for sample in ordered], links):
        members = [(file, ordered[n], held[n]) for n in held for file in identical[keys[n]]]
        if len(members) > 1:
            groups.append(_described(members))
    return Scan(groups, sum(len(identical[key]) for key in keys))


def _usable(store: DiskStore) -> Store:
    """A place that is no store, and cannot become one, is left alone."""
    with suppress(OSError, StoreError):
        if not store.exists():
            store.check_writable()
            store.path.mkdir(parents=True, exist_ok=True)
        return store
    return MemoryStore()


def _samples(
    identical: dict[str, list[ScannedFile]], store: Store, workers: Workers, skip: Skip
) -> dict[str, Sample]:
    """By key. Of identical files, only the first is decoded."""
    cache = SampleCache(store, identical)
    new = {files[0].source: key for key, files in identical.items() if key not in cache.samples}
    try:
        with progress("Sampling", len(new)) as advance:
            for source, outcome in workers.run(read_sample, new):
                advance(1)
                if isinstance(outcome, InputError):
                    for file in identical[new[source]]:
                        skip(file.source.name, outcome.message)
                else:
                    cache.add(new[source], outcome)
    finally:
        cache.save()
    return cache.samples


def _described(members: list[tuple[ScannedFile, Sample, Link | None]]) -> list[LikelyCopy]:
    """Nothing is known of quality, so the best is the largest picture among the longest files."""
    longest = max(sample.seconds for _, sample, _ in members)

    def rank(member: tuple[ScannedFile, Sample, Link | None]) -> tuple[bool, int, int]:
        file, sample, _ = member
        is_short = sample.seconds < EQUAL_LENGTH_SHARE * longest
        return is_short, -sample.size[0] * sample.size[1], -file.disk.size

    (best, best_sample, _), *others = sorted(members, key=rank)
    copies = [LikelyCopy(best, best_sample, 0.0, "probably the best, by length and size")]
    first_of = {best.key: best}
    for file, sample, link in others:
        twin = first_of.setdefault(file.key, file)
        if link is None or twin is best:
            copies.append(LikelyCopy(file, sample, 0.0, "identical"))
            continue
        remarks = {
            f"identical to {twin.source.name}": twin is not file,
            "shorter": sample.seconds < EQUAL_LENGTH_SHARE * best_sample.seconds,
            "nothing moves in its sample": not link.moving,
        }
        note = ", ".join(words for words, holds in remarks.items() if holds)
        copies.append(LikelyCopy(file, sample, round(max(1 - link.match, 0), 4), note))
    return copies
