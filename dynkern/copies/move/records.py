"""After files have moved, either way: updating the store, and telling the user what was lost."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.store.base import Store
from dynkern.store.clips import Clips
from dynkern.store.records import FileRecord
from dynkern.store.upkeep import repoint
from dynkern.video.source import Source


def stored_files(store: Store) -> dict[Path, FileRecord]:
    """The store's record of each file, by where its path leads today."""
    sources = Clips.read(store).sources
    files = reversed(range(len(sources)))
    return {Path(os.path.realpath(sources.path(file))): sources.record(file) for file in files}


def follow_moves(store: Store, moves: list[tuple[Path, Path]]) -> None:
    """Repoint the record of each file that has left its old path and arrived at its new one."""
    stored = stored_files(store) if moves else {}
    arrived: dict[Path, tuple[FileRecord, Source]] = {}
    for old, new in moves:
        if old in stored and new not in arrived and not os.path.lexists(old):
            with suppress(OSError):
                name = os.path.relpath(new) if new.is_relative_to(Path.cwd()) else None
                source = Source.at(str(new), name)
                if source.fingerprint == stored[old].fingerprint:
                    arrived[new] = stored[old], source
    if arrived:
        repoint(store, {record: (source.path, source.name) for record, source in arrived.values()})


def mention_losses(losses: Mapping[Path, Iterable[str]]) -> None:
    """Say which properties of these files their new disk did not take."""
    affected = defaultdict(list)
    for path, lost in losses.items():
        if lost:
            affected[", ".join(lost)].append(str(path))
    for properties, paths in affected.items():
        files = counted(len(paths), "file")
        log.warning(f"The other disk did not keep the {properties} of {files}: {some(paths)}.")
