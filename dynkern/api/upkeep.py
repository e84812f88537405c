"""Looking after a store, and putting back the files that `duplicates` moved aside."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted
from dynkern.basics.wording import Call, Option
from dynkern.copies.move.back import put_back
from dynkern.io.tables import Table
from dynkern.store import rewrite, upkeep
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.given import carry_vectors
from dynkern.video.walk import exists, find_sources


def remove(
    clips: PathLike | Iterable[PathLike] = (), *, missing: bool = False, store: StorePath = None
) -> int:
    """Forget clips, files or folders, or those whose file is `missing`. No video is touched.

    Returns the number of clips removed. If any name matches nothing, nothing is removed.

    Args:
        clips: Names from `list_clips`, files or folders.
        missing: Forget the clips whose file is gone.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
    """
    names, held = as_names(clips), _changeable(DiskStore.at(store))
    if not names and not missing:
        raise UsageError(
            "Name the clips, files or folders to remove, or give ", Option("missing", True), "."
        )
    unwanted = np.zeros(len(held), bool)
    for name in names:
        found = held.find(name)
        found = held.under(name) if name and not len(found) else found
        if not len(found):
            raise InputError(
                f"No stored clip matches {name}. See their names with ", Call("list_clips"), "."
            )
        unwanted[found] = True
    ledger = held.ledger
    gone = [index for index in ledger.held if missing and not exists(ledger.paths[index])]
    unwanted |= np.isin(held.files, gone)
    upkeep.forget(held, unwanted, gone)
    return int(unwanted.sum())


def relocate(old: PathLike, new: PathLike, *, store: StorePath = None) -> int:
    """Follow a file or folder that has moved, without refitting. Returns the number of files.

    Args:
        old: The path that it had.
        new: The path that it has now.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
    """
    held, before = _changeable(DiskStore.at(store)), Path(old).resolve()
    moved = held.subset(held.under(os.fspath(old))).sources
    if not len(moved):
        raise InputError(
            f"No stored file lay under {before}. See their paths with ", Call("list_clips"), "."
        )
    places = {}
    for record in map(moved.record, range(len(moved))):
        found, _ = find_sources([str(Path(new) / Path(record.path).relative_to(before))])
        if [source.fingerprint for source in found] == [record.fingerprint]:
            places[record] = found[0].path, found[0].name
    if not places:
        raise InputError(
            f"None of the files from {old} is under {new}, unchanged. Move them first."
        )
    if len(places) < len(moved):
        left = counted(len(moved) - len(places), "file")
        log.warning(f"Left {left} as recorded, since they are not under {new}, or have changed.")
    upkeep.repoint(held.store, places)
    return len(places)


def compact(*, store: StorePath = None) -> tuple[int, int]:
    """Merge the segments and drop what was removed. Returns the store's bytes before and after.

    Args:
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
    """
    target = DiskStore.at(store)
    held, before = _changeable(target), _bytes(target)
    carry_vectors(target)  # which a fit that was stopped may have left with the clips it replaced
    with progress("Compacting", len(held)) as advance:
        rewrite.compact(target, advance)
    return before, _bytes(target)


@dataclass(frozen=True)
class Health:
    clips: int  # 0 while damage hides them
    damaged: list[str]  # files of the store that are gone, or not as they were written
    incomplete: list[str]  # videos that have lost clips, and need fitting again
    repairable: bool = True  # an export is not


def check(*, store: StorePath = None, repair: bool = False) -> Health:
    """Verify a store. The result counts its `clips`, and lists `damaged` and `incomplete` files.

    Args:
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
        repair: Set damaged segments aside, so that the rest can be used.
    """
    target = DiskStore.at(store)
    if not target.exists():
        target.manifest()  # explains
    with progress("Checking", len(target.segments())) as advance:
        damaged = upkeep.damaged_files(target, advance)
    paths = [str(target.folder / name) for name in damaged]
    if damaged and (not repair or target.is_export):
        return Health(0, paths, [], not target.is_export)
    if damaged:
        upkeep.quarantine(target, damaged)
    return Health(len(Clips.read(target)), paths, upkeep.incomplete_files(target))


def _changeable(store: DiskStore) -> Clips:
    clips = Clips.read(store)
    store.check_writable()
    return clips


def _bytes(store: DiskStore) -> int:
    total = 0
    for name in store.segments():
        with suppress(FileNotFoundError):  # another `compact` has replaced it
            total += (store.folder / name).stat().st_size
    return total


def restore(moves: PathLike, *, store: StorePath = None) -> Table:
    """Put back the files that `duplicates` moved. Nothing is overwritten.

    Args:
        moves: A list of moves, or the folder that was moved to, for all the lists in it.
        store: The store that follows the files; by default $DYNKERN_STORE, or dynkern.store.

    Returns:
        A row `from`, `to` for each file that went back. `skipped` has the others.
    """
    undone, skipped = put_back(Path(moves), DiskStore.at(store))
    return Table(("from", "to"), [(str(m.place), str(m.origin)) for m in undone], skipped)
