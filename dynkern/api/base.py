"""What every question of a Collection starts from: its clips, and those of another store."""

import os

from dynkern.basics.errors import StoreError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.wording import Call, Option
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath


class CollectionBase:
    """Holds the clips. Each question is a method of a subclass, and `Collection` joins them."""

    def __init__(self, clips: Clips) -> None:
        self._all = clips

    @property
    def _clips(self) -> Clips:
        """The clips, for a question that needs some."""
        return _filled(self._all)


Other = PathLike | CollectionBase  # a second store, or a second Collection


def read_clips(store: StorePath | CollectionBase) -> Clips:
    """The clips of a store or a Collection that has some."""
    if isinstance(store, CollectionBase):
        return store._clips
    if store is None or isinstance(store, str | os.PathLike):
        return _filled(Clips.read(DiskStore.at(store)))
    raise UsageError(
        f"Got a {type(store).__name__} in place of a store. Give its path, or a Collection."
    )


def read_against(clips: Clips, against: Other) -> Clips:
    other = read_clips(against)
    if other.manifest.shape != clips.manifest.shape:
        raise StoreError(
            f"{clips.store.path} holds {clips.manifest.shape} and {other.store.path} holds "
            f"{other.manifest.shape}. Fit both from one kind of input, with one ",
            Option("size"),
            ".",
        )
    return other


def _filled(clips: Clips) -> Clips:
    if not len(clips):
        raise StoreError(f"{clips.store.path} holds no clips. Add some with ", Call("fit"), ".")
    return clips
