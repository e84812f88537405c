"""What a `fit` will do, decided before any file is decoded."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dynkern.basics.errors import StoreError, UsageError
from dynkern.basics.limits import coerced
from dynkern.basics.progress import log
from dynkern.basics.text import natural_key
from dynkern.basics.wording import Call, Message, Option
from dynkern.store.base import Store
from dynkern.store.ledger import Ledger
from dynkern.video.region import Region
from dynkern.video.settings import FitSettings
from dynkern.video.sources import Source, exists

T = TypeVar("T")
SPLIT_OPTIONS = {"stride": "windows", "count": "random", "seed": "random"}  # and who uses each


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
            f"{store.path} was fitted with {'no ' * (old is None)}",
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


def in_order(sources: list[Source]) -> list[Source]:
    return sorted(sources, key=lambda source: natural_key(source.path))


def share(files: Sequence[T], shard: tuple[int, int] | None) -> Sequence[T]:
    """Every N-th file. Shard N is shard 0, so jobs may count from 0 or 1."""
    index, count = shard or (1, 1)
    if count < 1 or not 0 <= index <= count:
        raise UsageError(Option("shard"), f" is {index}/{count}. Give I/N, with I from 1 to N.")
    return files[(index - 1) % count :: count]


def strays(sources: list[Source]) -> dict[str, str]:
    """Those that a new store cannot hold beside the most: the reason for each path.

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
    suffix = Path(path).suffix.lower()
    if suffix in (".csv", ".tsv"):
        from dynkern.video.readers.table import read_series

        return int(read_series(path).shape[1])
    return features_in(np.lib.format.open_memmap(path, "r").shape) if suffix == ".npy" else None


def features_in(shape: tuple[int, ...]) -> int | None:
    return math.prod(shape[1:]) if len(shape) in (1, 2) else None


def mention_moves(ledger: Ledger, new: list[Source]) -> None:
    """Point out `relocate` when a new file is a stored one that has left its place."""
    fresh = {source.fingerprint: source for source in new if source.path not in ledger.latest}
    for index in ledger.held.tolist() if fresh else ():
        if (source := fresh.get(ledger.fingerprints[index])) and not exists(ledger.paths[index]):
            log.warning(
                Message(
                    f"{source.name} was stored as {ledger.paths[index]}. ",
                    Call("remove", missing=True),
                    " drops the old clips; next time, ",
                    Call("relocate"),
                    " saves the refit.",
                )
            )
            return
