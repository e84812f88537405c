"""Looking after a store."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted
from dynkern.store import check as checking
from dynkern.store import rewrite
from dynkern.store.clips import Clips, refresh_summaries
from dynkern.store.records import REMOVED, Batch, FileRecord
from dynkern.store.store import Place, Store
from dynkern.video import sources


def export(output: PathLike, *, store: Place = None) -> int:
    """Write the store as one HDF5 file, which `store` also reads. Returns the number of clips."""
    path, clips = common.output_path(output, (".h5", ".hdf5")), common.read_clips(store)
    common.protect_inputs(path, [clips])
    with progress("Exporting", len(clips)) as advance:
        rewrite.export(clips, path, advance)
    return len(clips)


def remove(
    clips: PathLike | Iterable[PathLike] = (), *, missing: bool = False, store: Place = None
) -> int:
    """Forget clips, files or folders, or those whose file is `missing`. No video is touched.

    Returns the number of clips removed. If any name matches nothing, none is.
    """
    names, held = common.as_names(clips), _writable(store)
    if not names and not missing:
        raise UsageError("Name the clips, files or folders to remove, or give --missing.")
    ledger, doomed = held.ledger, np.zeros(len(held), bool)
    for name in names:
        found = held.find(name)
        if not len(found) and name:
            found = np.flatnonzero(np.isin(held.files, _records_under(held, name)))
        if not len(found):
            raise InputError(f"No stored clip matches {name}. See their names with `dynkern list`.")
        doomed[found] = True
    if missing:
        gone = [index for index in ledger.held if not sources.exists(ledger.paths[index])]
        doomed |= np.isin(held.files, gone)
    else:
        gone = []
    emptied = np.setdiff1d(np.union1d(held.files[doomed], gone), held.files[~doomed]).astype(int)
    stamp = ledger.next_stamp()
    records = [_removal(ledger.record(index), stamp) for index in emptied]
    ids = held.table["id"][doomed & ~np.isin(held.files, emptied)].tolist()
    _commit(held.store, Batch(files=records, removed=ids))
    return int(doomed.sum())


def relocate(old: PathLike, new: PathLike, *, store: Place = None) -> int:
    """Follow a file or folder that has moved, without refitting. Returns the number of files."""
    held = _writable(store)
    ledger, before = held.ledger, Path(old).resolve()
    records = [ledger.record(index) for index in _records_under(held, os.fspath(old))]
    if not records:
        raise InputError(f"No stored file lay under {before}. See their paths with `dynkern list`.")
    stamp, moves = ledger.next_stamp(), []
    for record in records:
        below = Path(record.path).relative_to(before)
        found, _ = sources.find_sources([str(Path(new) / below)])
        if [source.fingerprint for source in found] == [record.fingerprint]:
            moved = replace(record, path=found[0].path, name=found[0].name, stamp=stamp + 1)
            moves.append((_removal(record, stamp), moved))
    if not moves:
        raise InputError(
            f"None of the files from {old} is under {new}, unchanged. Move them first."
        )
    if len(moves) < len(records):
        left = counted(len(records) - len(moves), "file")
        log.warning(f"Left {left} as recorded, since they are not under {new}, or have changed.")
    _commit(held.store, Batch(files=[record for move in moves for record in move]))
    return len(moves)


def compact(*, store: Place = None) -> tuple[int, int]:
    """Merge the segments and drop what was removed. Returns the store's bytes before and after."""
    held = _writable(store)
    before = _bytes(held.store)
    with progress("Compacting", len(held)) as advance:
        rewrite.compact(held.store, advance)
    return before, _bytes(held.store)


@dataclass(frozen=True)
class Health:
    clips: int  # 0 while damage hides them
    damaged: list[str]  # files of the store that are gone, or not as they were written
    incomplete: list[str]  # videos that have lost clips, and need fitting again
    repairable: bool = True  # an export is not


def check(*, store: Place = None, repair: bool = False) -> Health:
    """Verify every byte of the store. `repair` sets damaged segments aside, so that it opens."""
    target = Store.at(store)
    if not target.exists():
        target.manifest()  # explains
    with progress("Checking", len(target.segments())) as advance:
        damaged = checking.damaged_files(target, advance)
    paths = [str(target.folder / name) for name in damaged]
    if damaged and (not repair or target.is_export):
        return Health(0, paths, [], not target.is_export)
    if damaged:
        checking.set_aside(target, damaged)
        refresh_summaries(target)
    return Health(len(Clips.read(target)), paths, checking.incomplete_files(target))


def _writable(place: Place) -> Clips:
    clips = Clips.read(Store.at(place))
    clips.store.check_writable()
    return clips


def _records_under(clips: Clips, name: str) -> list[int]:
    path, paths = str(Path(name).resolve()), clips.ledger.paths
    folder = path.rstrip(os.sep) + os.sep
    return [
        i for i in clips.ledger.held.tolist() if paths[i] == path or paths[i].startswith(folder)
    ]


def _removal(record: FileRecord, stamp: int) -> FileRecord:
    return replace(record, stamp=stamp, fit=REMOVED, clips=0)


def _commit(store: Store, batch: Batch) -> None:
    if batch.files or batch.removed:
        store.commit(batch)
        refresh_summaries(store)


def _bytes(store: Store) -> int:
    total = 0
    for name in store.segments():
        with suppress(FileNotFoundError):  # another `compact` has replaced it
            total += (store.folder / name).stat().st_size
    return total
