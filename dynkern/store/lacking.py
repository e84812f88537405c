"""Telling the user which models some files lack, and how to get them."""

import numpy as np

from dynkern.basics.text import counted
from dynkern.basics.wording import Call, Message, Option, Part
from dynkern.models.table import owner
from dynkern.store.base import Store
from dynkern.store.disk import DiskStore
from dynkern.store.ledger import Ledger
from dynkern.video.sources import exists

LOOKED_FOR = 200  # files, which is enough to notice a disk that is not mounted


def explain_lack(store: Store, ledger: Ledger, arrays: list[str], records: np.ndarray) -> Message:
    """For these file records, which lack some of `arrays`."""
    models = list(dict.fromkeys(model.name if (model := owner(a)) else a for a in arrays))
    cause = (
        f"The model{'s' * (len(models) > 1)} {' and '.join(models)} "
        f"{'are' if len(models) > 1 else 'is'} missing or outdated for {len(records):,} of the "
        f"{counted(len(ledger.held), 'file')} in {store.path}. "
    )
    if store.in_memory:
        return Message(cause, "Make it again, and add that to ", Option("models"), ".")
    if store.is_export:
        return Message(
            cause, "Run ", Call("fit", models=models), " on its store, and export again."
        )
    place = {} if store == DiskStore.at(None) else {"store": str(store.path)}
    remedy: list[Part] = ["Run ", Call("fit", models=models, **place), "."]
    paths = (ledger.paths[record] for record in records[:: len(records) // LOOKED_FOR + 1])
    if gone := next((path for path in paths if not exists(path)), None):
        remedy += [f" First bring back those out of reach, such as {gone}, or follow them with "]
        remedy += [Call("relocate"), "."]
    return Message(cause, *remedy)
