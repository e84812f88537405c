"""The current matrix: the last kernel that `gram` used, and its raw values, as a cache."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynkern import __version__
from dynkern.store.base import Store


@dataclass(frozen=True)
class Current:
    kernel: dict[str, Any]
    ids: np.ndarray  # of the clips that `raw` covers, which may be none
    raw: np.ndarray

    def save(self, store: Store) -> None:
        texts = {"kernel": np.array(json.dumps(self.kernel)), "version": np.array(__version__)}
        store.cache("current", {**texts, "ids": self.ids, "raw": self.raw})


def current_kernel(store: Store) -> dict[str, Any] | None:
    saved = store.cached("current", "kernel")
    return json.loads(saved["kernel"].item()) if saved else None


def current_values(store: Store, kernel: dict[str, Any]) -> Current | None:
    """The cached values, if this release computed them with this kernel."""
    wanted = json.loads(json.dumps(kernel))
    saved = store.cached("current") if current_kernel(store) == wanted else None
    if saved and json.loads(saved["kernel"].item()) == wanted and saved["version"] == __version__:
        return Current(kernel, saved["ids"], saved["raw"])
    return None
