"""Finding damage in a store, and setting it aside."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from dynkern.basics.errors import StoreError
from dynkern.basics.files import whole_file
from dynkern.store import segment
from dynkern.store.clips import Clips
from dynkern.store.hdf5 import Damaged
from dynkern.store.ledger import Ledger
from dynkern.store.records import CLIP, NewerFormat
from dynkern.store.store import MANIFEST, Store, checksum


def damaged_files(store: Store, advance: Callable[[int], None]) -> list[str]:
    """Names of the manifest and the segments that are gone, or not as they were written."""
    if store.is_export:
        return [] if _is_readable(store) else [store.path.name]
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
            sound = [name for name in segments if verdicts[name]]
            seen, retired = store.links(sound)
            copy = segment.read_manifest(store.folder / sound[0]) if sound else manifest
            lost = (seen - retired - set(segments)) | (set(segments) - set(sound))
            return [MANIFEST] * (manifest is None or manifest != copy) + sorted(lost)
        if store.segments() == segments:
            raise StoreError(f"{store.folder} holds a link that leads nowhere. Remove it.")


def _is_readable(export: Store) -> bool:
    """An export's name is the user's, so it is checked through the checksums of its chunks."""
    try:
        models = Clips.read(export).models
        for start in range(0, len(models), 64):
            models[start : start + 64].load(models.array_names())
    except NewerFormat:
        raise
    except StoreError:
        return False
    return True


def incomplete_files(store: Store) -> list[str]:
    """Paths that have lost clips which nobody removed."""
    ledger = Ledger.read(store)
    removed = np.unique(ledger.tables["removed"])
    first = ledger.files["fit"][ledger.held]
    count = ledger.files["clips"][ledger.held]
    on_purpose = np.searchsorted(removed, first + count) - np.searchsorted(removed, first)
    short = ledger.live_counts[ledger.held] + on_purpose < count
    return [ledger.paths[index] for index in ledger.held[short]]


def set_aside(store: Store, damaged: list[str]) -> None:
    """Move damaged segments to `damaged/`, and restore the manifest from a sound segment."""
    store.check_writable()
    lost = [name for name in damaged if name != MANIFEST]
    for name in lost:
        if (store.folder / name).exists():
            (store.path / "damaged").mkdir(exist_ok=True)
            (store.folder / name).replace(store.path / "damaged" / name)
    if MANIFEST in damaged:
        if not (sound := store.segments()):
            raise StoreError(f"Nothing in {store.path} is sound. Delete it and fit again.")
        with whole_file(store.folder / MANIFEST) as temporary:
            temporary.write_text(segment.read_manifest(store.folder / sound[0]).to_json())
    if lost:
        # A lost segment may be the one that retired others, so those are let go as well.
        present = store.segments()
        gone = store.links(present)[0] - set(present)
        store.add_segment(np.zeros(0, CLIP), [], retired=sorted(gone | set(lost)))
