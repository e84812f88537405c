"""Putting back the files that `duplicates` moved aside."""

from pathlib import Path

from dynkern.basics.files import PathLike
from dynkern.copies.move.back import put_back
from dynkern.io.tables import Table
from dynkern.store.disk import DiskStore, StorePath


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
