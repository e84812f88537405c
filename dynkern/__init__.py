"""Tell how alike video clips are by how they move.

Each step of the command line is a function here, loaded on first use. The papers' kernels on a
caller's own matrices, systems, graphs and sets are in `dynkern.theory`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dynkern.basics.errors import DynkernError, InputError, StoreError, UsageError

if TYPE_CHECKING:
    from dynkern.api.classify import classify, evaluate
    from dynkern.api.duplicates import duplicates
    from dynkern.api.explore import explore
    from dynkern.api.fit import fit
    from dynkern.api.gram import gram
    from dynkern.api.listing import list_clips, list_kernels
    from dynkern.api.maps import cluster, embed, heatmap
    from dynkern.api.outliers import outliers
    from dynkern.api.search import search
    from dynkern.api.synth import synth
    from dynkern.api.transformer import ClipKernel
    from dynkern.api.upkeep import check, compact, export, relocate, remove

__version__ = "0.1.0"

__all__ = [
    "ClipKernel",
    "DynkernError",
    "InputError",
    "StoreError",
    "UsageError",
    "check",
    "classify",
    "cluster",
    "compact",
    "duplicates",
    "embed",
    "evaluate",
    "explore",
    "export",
    "fit",
    "gram",
    "heatmap",
    "list_clips",
    "list_kernels",
    "outliers",
    "relocate",
    "remove",
    "search",
    "synth",
]

# The workflow module of each name that has none of its own.
_MODULES = {
    "ClipKernel": "transformer",
    "evaluate": "classify",
    **dict.fromkeys(["list_clips", "list_kernels"], "listing"),
    **dict.fromkeys(["cluster", "embed", "heatmap"], "maps"),
    **dict.fromkeys(["check", "compact", "export", "relocate", "remove"], "upkeep"),
}


def __getattr__(name: str) -> Any:
    if name == "theory":
        return import_module("dynkern.theory")
    if name not in __all__:
        raise AttributeError(f"module 'dynkern' has no attribute {name!r}")
    return getattr(import_module(f"dynkern.api.{_MODULES.get(name, name)}"), name)


def __dir__() -> list[str]:
    return list(__all__)
