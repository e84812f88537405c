"""Tell how alike video clips are by how they move.

`Collection` holds clips, from a store or from arrays, and answers questions about them. Each
command is also a function here. All load on first use. The papers' kernels on a caller's own
matrices, systems, graphs and sets are in `dynkern.theory`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dynkern.errors import DynkernError, InputError, StoreError, UsageError

if TYPE_CHECKING:
    from dynkern.api.collection import Collection
    from dynkern.api.compare import compare
    from dynkern.api.events import events
    from dynkern.api.explore import explore
    from dynkern.api.fit import fit
    from dynkern.api.functions import (
        classify,
        cluster,
        conform,
        embed,
        evaluate,
        export,
        gram,
        heatmap,
        list_clips,
        outliers,
        overlaps,
        search,
        split,
        synth,
        vectors,
    )
    from dynkern.api.listing import list_kernels
    from dynkern.api.paths import duplicates
    from dynkern.api.transformer import ClipKernel
    from dynkern.api.upkeep import check, compact, relocate, remove, restore

__version__ = "0.3.0"

__all__ = [
    "ClipKernel",
    "Collection",
    "DynkernError",
    "InputError",
    "StoreError",
    "UsageError",
    "check",
    "classify",
    "cluster",
    "compact",
    "compare",
    "conform",
    "duplicates",
    "embed",
    "evaluate",
    "events",
    "explore",
    "export",
    "fit",
    "gram",
    "heatmap",
    "list_clips",
    "list_kernels",
    "outliers",
    "overlaps",
    "relocate",
    "remove",
    "restore",
    "search",
    "split",
    "synth",
    "vectors",
]

# The module in `api` of each name that is not in `api.functions`.
_MODULES = {
    "ClipKernel": "transformer",
    "Collection": "collection",
    "list_kernels": "listing",
    "duplicates": "paths",
    **{name: name for name in ("compare", "events", "explore", "fit")},
    **dict.fromkeys(["check", "compact", "relocate", "remove", "restore"], "upkeep"),
}


def __getattr__(name: str) -> Any:
    if name == "theory":
        return import_module("dynkern.theory")
    if name not in __all__:
        raise AttributeError(f"module 'dynkern' has no attribute {name!r}")
    return getattr(import_module(f"dynkern.api.{_MODULES.get(name, 'functions')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
