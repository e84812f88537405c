"""Writing a store's live clips afresh: as one exported file, or as fewer segments.

Every array is carried over, whether or not this release knows its model.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from dynkern.basics.errors import StoreError
from dynkern.basics.files import TEMPORARY, whole_file
from dynkern.models.table import owner
from dynkern.store import segment
from dynkern.store.clips import Clips
from dynkern.store.disk import LOCK, DiskStore
from dynkern.store.ledger import Ledger
from dynkern.store.models import StoredModels
from dynkern.store.segment import SegmentContents
from dynkern.store.shelves import Shelf, ShelfContents, ShelfRows, VersionedArray

BLOCK_BYTES = 2**25
SEGMENT_BYTES = 2**28
FILE_BYTES_PER_SECOND = 2**13  # an upper bound for the models of a whole file
ABANDONED_DRAFT_SECONDS = 24 * 3600  # After this long, no job is still writing a temporary file.
ABANDONED_FIT_SECONDS = 7 * 24 * 3600  # After this long, no job is still fitting a long file.

Advance = Callable[[int], None]


def export(clips: Clips, path: Path, advance: Advance) -> None:
    _check_shelves(clips)
    sources, counts = clips.sources, np.diff(clips.sources.bounds).tolist()
    files = [replace(sources.record(file), clips=count) for file, count in enumerate(counts)]
    shelves = _shelf_contents(clips, advance)
    contents = SegmentContents(clips.table, shelves, files, names=clips.names)
    with whole_file(path) as temporary:
        segment.write(temporary, clips.manifest, contents)


def compact(store: DiskStore, advance: Advance) -> None:
    """Replace the segments by a few that leave out removed and replaced clips.

    The new segments are complete before any old one is deleted, and a clip that is in two segments
    counts once. So other jobs may read and write meanwhile, and this one may be killed at any time.
    """
    try:
        with FileLock(store.path / LOCK, blocking=False):
            _sweep(store)
            _compact(store, advance)
    except Timeout as error:
        raise StoreError(f"Another `compact` is at work on {store.path}. Let it end.") from error


def _compact(store: DiskStore, advance: Advance) -> None:
    clips = Clips.read(store)
    _check_shelves(clips)
    ledger, old = clips.ledger, _replaceable(store, clips.ledger)
    for rows in _in_parts(_clip_bytes(clips), SEGMENT_BYTES):
        part = clips.subset(rows)
        # Each part carries the records of its own files, so it survives damage to the last segment.
        own = [part.sources.record(file) for file in range(len(part.sources))]
        begun_before = rows[0] > 0 and clips.files[rows[0] - 1] == clips.files[rows[0]]
        shelves = _shelf_contents(part, advance, first_file=1 if begun_before else 0)
        store.add_segment(SegmentContents(part.table, shelves, own))
    # Removals are kept, because a kill below may leave an old segment that has the removed clips.
    files = [ledger.record(index) for index in ledger.latest.values()]
    removed = np.unique(ledger.tables["removed"]).tolist()
    seen, retired = store.links(ledger.segments)
    lost = sorted(seen - retired - set(ledger.segments))  # which `check` must go on reporting
    gone = sorted(retired | set(old))
    store.add_segment(SegmentContents(files=files, removed=removed, seen=lost, retired=gone))
    for name in old:
        (store.folder / name).unlink()
    Ledger.read(store)  # Reading it brings the cached summary up to date.


def _shelf_contents(clips: Clips, advance: Advance, first_file: int = 0) -> list[ShelfContents]:
    """The arrays of the clips, and of their files from `first_file` on."""
    sizes = _clip_bytes(clips)
    file_sizes = np.add.reduceat(sizes, clips.sources.bounds[:-1])[first_file:]
    of_clips = list(_shelves(clips.models, sizes, advance))
    return of_clips + list(_shelves(clips.sources.models[first_file:], file_sizes, _no_progress))


def _shelves(models: StoredModels, sizes: np.ndarray, advance: Advance) -> Iterator[ShelfContents]:
    """Put the arrays that the same keys have on one shelf. Outdated ones stay until replaced."""
    together: dict[bytes, list[VersionedArray]] = defaultdict(list)  # by the mask of those keys
    for array in sorted(models.index.arrays(models.scope), key=_is_outdated):
        held = models.has_versions([array])
        if _is_outdated(array):
            held &= ~models.has([array.name])
        if held.any():
            together[held.tobytes()].append(array)

    def blocks(
        arrays: list[VersionedArray], held: np.ndarray, advance: Advance
    ) -> Iterator[ShelfRows]:
        for rows in _in_parts(sizes[held], BLOCK_BYTES):
            yield models[held][rows].load_versions(arrays)
            advance(len(rows))

    for number, (mask, arrays) in enumerate(together.items()):
        held = np.frombuffer(mask, bool)
        shelf = Shelf(models.scope, tuple(arrays), models.keys[held])
        yield shelf, blocks(arrays, held, advance if number == 0 else _no_progress)


def _no_progress(_: int) -> None:
    """The progress bar counts each clip once, so only the first shelf advances it."""


def _is_outdated(array: VersionedArray) -> bool:
    model = owner(array.name)
    return model is not None and array.version < model.version


def _clip_bytes(clips: Clips) -> np.ndarray:
    """A rough bound on what each clip takes, with its share of its file's models."""
    (width, height), order = clips.manifest.settings.size, clips.manifest.settings.order
    fixed = 4 * (clips.manifest.features or width * height) * (order + 1) + 2**16
    return fixed + FILE_BYTES_PER_SECOND * (clips.table["end"] - clips.table["start"])


def _in_parts(sizes: np.ndarray, most: int) -> list[np.ndarray]:
    """Runs of positions whose sizes add up to about `most`."""
    ends = np.flatnonzero(np.diff(np.cumsum(sizes) // most)) + 1
    return np.split(np.arange(len(sizes)), ends) if len(sizes) else []


def _check_shelves(clips: Clips) -> None:
    """Refuse to rewrite an array that another program added, unless it has one entry per clip."""
    index = clips.ledger.index
    for shelf, name in zip(index.shelves, index.segments, strict=True):
        if foreign := [array for array in shelf.arrays if not owner(array.name)]:
            with suppress(FileNotFoundError), clips.store.open(name) as file:
                odd = [a for a in foreign if segment.entry_count(file, a) != len(shelf.keys)]
                if odd:
                    raise StoreError(
                        f"The array {odd[0].name} in {name} does not have one entry for each "
                        "clip, so it would be lost. Move it to a file of its own."
                    )


def _replaceable(store: DiskStore, ledger: Ledger) -> list[str]:
    """The segments that may be deleted.

    A long file's clips are committed before its record. Segments with such clips are left alone,
    since a `fit` may still be working on the file.
    """
    claimed = np.isin(ledger.clips["fit"], ledger.files["fit"])
    shares = np.split(claimed, ledger.sizes.cumsum())
    return [
        name
        for name, share in zip(ledger.segments, shares, strict=False)
        if share.any() or not len(share) or _age(store.folder / name) > ABANDONED_FIT_SECONDS
    ]


def _sweep(store: DiskStore) -> None:
    """Delete what killed jobs left half-written."""
    for path in store.path.glob(f"*/{TEMPORARY}*"):
        with suppress(OSError):
            if _age(path) > ABANDONED_DRAFT_SECONDS:
                path.unlink()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
