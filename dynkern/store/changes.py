"""Forgetting clips and following files, each in one commit. No model is rewritten."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dynkern.store.base import Store
from dynkern.store.clips import Clips
from dynkern.store.ledger import Ledger
from dynkern.store.records import REMOVED, Batch, FileRecord


def forget(clips: Clips, doomed: np.ndarray, records: Sequence[int] = ()) -> None:
    """Remove the clips of the mask `doomed`, and these file records even if they have none."""
    emptied = np.setdiff1d(np.union1d(clips.files[doomed], records), clips.files[~doomed])
    stamp = clips.ledger.next_stamp()
    files = [_removal(clips.ledger.record(int(index)), stamp) for index in emptied]
    singles = clips.table["id"][doomed & ~np.isin(clips.files, emptied)].tolist()
    if files or singles:
        clips.store.commit(Batch(files=files, removed=singles))


def repoint(store: Store, places: Mapping[FileRecord, tuple[str, str]]) -> None:
    """Give each of these files a new resolved path, and a new name."""
    stamp, files = Ledger.read(store).next_stamp(), []
    for record, (path, name) in places.items():
        files += [_removal(record, stamp), replace(record, path=path, name=name, stamp=stamp + 1)]
    if files:
        store.commit(Batch(files=files))


def _removal(record: FileRecord, stamp: int) -> FileRecord:
    return replace(record, stamp=stamp, fit=REMOVED, clips=0)
