"""Upkeep that rewrites no model: forgetting clips, following moved files, and finding damage."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.store import npz, segment
from dynkern.store.base import Store
from dynkern.store.clips import Clips
from dynkern.store.disk import CACHE, DAMAGED, MANIFEST, DiskStore, checksum
from dynkern.store.hdf5 import Damaged
from dynkern.store.ledger import Ledger
from dynkern.store.records import REMOVED, FileRecord, Transaction


def forget(clips: Clips, unwanted: np.ndarray, records: Sequence[int] = ()) -> None:
    """Remove the clips that `unwanted` marks, and these file records even if they have no clips."""
    emptied = np.setdiff1d(np.union1d(clips.files[unwanted], records), clips.files[~unwanted])
    stamp = clips.ledger.next_stamp()
    files = [_removal(clips.ledger.record(int(index)), stamp) for index in emptied]
    singles = clips.table["id"][unwanted & ~np.isin(clips.files, emptied)].tolist()
    if files or singles:
        clips.store.commit(Transaction(files=files, removed=singles))


def repoint(store: Store, places: Mapping[FileRecord, tuple[str, str]]) -> None:
    """Give each of these files a new resolved path, and a new name."""
    stamp, files = Ledger.read(store).next_stamp(), []
    for record, (path, name) in places.items():
        files += [_removal(record, stamp), replace(record, path=path, name=name, stamp=stamp + 1)]
    if files:
        store.commit(Transaction(files=files))


def _removal(record: FileRecord, stamp: int) -> FileRecord:
    return replace(record, stamp=stamp, fit=REMOVED, clips=0)


def damaged_files(store: DiskStore, advance: Callable[[int], None]) -> list[str]:
    """Names of the manifest and the segments that are gone, or not as they were written."""
    if store.is_export:
        return [] if _is_readable(store) else [store.path.name]
    _mention_damaged_caches(store)
    try:
        manifest = store.manifest()
    except Damaged:
        manifest = None
    verdicts: dict[str, bool] = {}
    while True:
        with suppress(FileNotFoundError):  # a `compact` replaced a segment: look again
            segments = store.segments()
            for name in segments:
                if name not in verdicts:
                    verdicts[name] = name.endswith(f"-{checksum(store.folder / name)}.h5")
                    advance(1)
            intact = [name for name in segments if verdicts[name]]
            seen, retired = store.links(intact)
            copy = store.manifest_in(intact[0]) if intact else manifest
            lost = (seen - retired - set(segments)) | (set(segments) - set(intact))
            bad_manifest = manifest is None or manifest != copy
            return [MANIFEST, *sorted(lost)] if bad_manifest else sorted(lost)
        if store.segments() == segments:
            raise StoreError(f"{store.folder} holds a link that leads nowhere. Remove it.")


def _mention_damaged_caches(store: DiskStore) -> None:
    for path in sorted((store.path / CACHE).glob("[!.]*.npz")):
        if npz.read_checked(path, mapped=True) is None and path.exists():
            log.warning(f"The cache {path} is damaged. It is not used, and will be made again.")


def _is_readable(export: DiskStore) -> bool:
    """An export has no checksum in its name, so read it all, which checks every chunk's own."""
    try:
        index = Ledger.read(export).index
        with export.open(export.path.name) as file:
            segment.read_manifest(file, export.path)
            for array in (array for shelf in index.shelves for array in shelf.arrays):
                for rows in slices(segment.entry_count(file, array), 64):
                    segment.read_entries(file, array, np.arange(rows.start, rows.stop))
    except Damaged:
        return False
    return True


def incomplete_files(store: DiskStore) -> list[str]:
    """Paths that have lost clips which nobody removed."""
    ledger = Ledger.read(store)
    removed = np.unique(ledger.tables["removed"])
    first = ledger.files["fit"][ledger.held]
    count = ledger.files["clips"][ledger.held]
    on_purpose = np.searchsorted(removed, first + count) - np.searchsorted(removed, first)
    short = ledger.live_counts[ledger.held] + on_purpose < count
    return [ledger.paths[index] for index in ledger.held[short]]


def quarantine(store: DiskStore, damaged: list[str]) -> None:
    """Move damaged segments to `damaged/`, and restore the manifest from an intact segment."""
    store.check_writable()
    lost = [name for name in damaged if name != MANIFEST]
    for name in lost:
        if (store.folder / name).exists():
            (store.path / DAMAGED).mkdir(exist_ok=True)
            (store.folder / name).replace(store.path / DAMAGED / name)
    if MANIFEST in damaged:
        if not (intact := store.segments()):
            raise StoreError(f"Nothing in {store.path} is sound. Delete it and fit again.")
        store.write_manifest(store.manifest_in(intact[0]))
    if lost:
        # A lost segment may be the one that retired others, so those are retired again.
        present = store.segments()
        gone = store.links(present)[0] - set(present)
        store.add_segment(segment.SegmentContents(retired=sorted(gone | set(lost))))
