"""What a `fit` will do, decided before any file is decoded."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dynkern.basics.errors import StoreError, UsageError
from dynkern.basics.limits import coerced
from dynkern.basics.progress import log
from dynkern.basics.text import counted, natural_key
from dynkern.basics.wording import Call, Message, Option
from dynkern.store.base import Store
from dynkern.store.clips import Clips
from dynkern.store.upkeep import repoint
from dynkern.video.formats import is_table
from dynkern.video.settings import FitSettings, Region
from dynkern.video.source import Source
from dynkern.video.walk import exists

T = TypeVar("T")
SPLIT_OPTIONS = {"stride": "windows", "count": "random", "seed": "random"}  # and who uses each
MOUNT_FOLDERS = ("/", "/mnt", "/media", "/media/*", "/run/media/*", "/Volumes")


def settings_for(store: Store, given: Mapping[str, Any]) -> FitSettings:
    """The store's own settings, which `given` must not contradict, or else new ones."""
    stored = store.manifest().settings if store.exists() else None
    region = {"region": tuple(Region.of(given["region"]))} if "region" in given else {}
    given = coerced(FitSettings, {**given, **region})
    settings = replace(stored or FitSettings(), **given)
    if stored and settings != stored:
        name = next(name for name in given if given[name] != getattr(stored, name))
        old = getattr(stored, name)
        raise StoreError(
            f"{store.path} was fitted with {'no ' if old is None else ''}",
            Option(name, old),
            ", and a store has one set of settings. Drop ",
            Option(name, given[name]),
            ", or choose another ",
            Option("store"),
            ".",
        )
    for name, split in SPLIT_OPTIONS.items():
        if settings.split != split and getattr(settings, name) != getattr(FitSettings, name):
            raise UsageError(
                Option(name), " needs ", Option("split", split), ". Add that, or drop it."
            )
    return settings


def in_natural_order(sources: list[Source]) -> list[Source]:
    return sorted(sources, key=lambda source: natural_key(source.path))


def of_shard(files: Sequence[T], shard: tuple[int, int] | None) -> Sequence[T]:
    """Every N-th file. Shard N is shard 0, so jobs may count from 0 or 1."""
    index, count = shard or (1, 1)
    if count < 1 or not 0 <= index <= count:
        raise UsageError(Option("shard"), f" is {index}/{count}. Give I/N, with I from 1 to N.")
    return files[(index - 1) % count :: count]


def of_another_kind(sources: list[Source]) -> dict[str, str]:
    """The sources that are of another kind than most, by path, with the reason to skip each.

    Left to the workers, the first file to finish would decide what the store is for.
    """
    kinds = {}
    for source in sources:
        with suppress(Exception):  # its reader will say what is wrong with it
            kinds[source.path] = _features(source.path)
    counts = Counter(kinds.values())
    usual = max(counts, key=lambda kind: (counts[kind], kind is None), default=None)
    wanted = f"vectors of {usual} features" if usual else "videos"
    reason = f"is not like most of the files, which are {wanted}. Use another store for it."
    return {path: reason for path, kind in kinds.items() if kind != usual}


def _features(path: str) -> int | None:
    """The length of a file's vectors, or None for frames."""
    if is_table(path):
        from dynkern.video.readers.table import read_series

        return int(read_series(path).shape[1])
    is_array = Path(path).suffix.lower() == ".npy"
    return features_in(np.lib.format.open_memmap(path, "r").shape) if is_array else None


def features_in(shape: tuple[int, ...]) -> int | None:
    return math.prod(shape[1:]) if len(shape) in (1, 2) else None


def follow_renames(clips: Clips, sources: list[Source]) -> bool:
    """Point the records of moved or renamed files at their new places. Returns whether any was."""
    ledger, arrivals = clips.ledger, defaultdict[str, list[Source]](list)
    for source in sources:
        if not ledger.is_fitted(source.path, source.fingerprint):
            arrivals[source.fingerprint].append(source)
    places, stranded = {}, []
    for index in ledger.held.tolist() if arrivals else ():
        old = Path(ledger.paths[index])
        if not (alike := arrivals.get(ledger.fingerprints[index])) or exists(str(old)):
            continue
        if _may_be_unplugged(old):
            stranded.append(old)
            continue
        source = next((source for source in alike if Path(source.path).name == old.name), alike[0])
        alike.remove(source)
        places[ledger.record(index)] = source.path, source.name
    if stranded:
        cause = f"Some new files were stored before, such as {stranded[0]}, which is out of reach. "
        remedy = Call("remove", missing=True)
        log.warning(Message(cause, "If those have moved for good, drop them with ", remedy, "."))
    if places:
        repoint(clips.store, places)
        record, (_, name) = next(iter(places.items()))
        moved = counted(len(places), "moved file")
        log.warning(f"Followed {moved} without decoding again, such as {record.name}, now {name}.")
    return bool(places)


def _may_be_unplugged(path: Path) -> bool:
    """Is this missing file perhaps on a disk that is not mounted? Its record must then stay."""
    nearest = next((folder for folder in path.parents if os.path.isdir(folder)), None)  # noqa: PTH112
    if nearest is None or any(nearest.match(place) for place in MOUNT_FOLDERS):
        return True
    with suppress(OSError):
        return nearest != path.parent and not any(nearest.iterdir())
    return True
