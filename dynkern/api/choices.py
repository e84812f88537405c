"""From a caller's keywords to the things that they name: resources, a kernel, another store."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias

from dynkern.basics.errors import StoreError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.basics.wording import Call, Message, Option
from dynkern.compute.resources import Resources
from dynkern.io.weights import read_weights
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel, option_names, suits
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, Place
from dynkern.store.records import Manifest

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

Other: TypeAlias = "PathLike | Collection"
RESOURCES = tuple(field.name for field in fields(Resources))
MIXED_RATES = 1.5


def resources_in(options: Mapping[str, Any]) -> Resources:
    return Resources(**{name: options[name] for name in RESOURCES if name in options})


def kernel_options_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in RESOURCES}


def choose_kernel(name: str | None, options: Mapping[str, Any], manifest: Manifest) -> Kernel:
    """The named kernel, or else the store's own, with its options if they suit the store."""
    name, own = name or manifest.kernel, kernel_options_in(options)
    if own.get("weight") is not None and "weight" in option_names(name):
        own["weight"] = read_weights(own["weight"], manifest)
    if own.get("view") == "patches" and manifest.features:
        raise UsageError("Clips of feature vectors have no patches. Drop ", Option("view"), ".")
    if (blind := own.pop("mirror_blind", False)) and manifest.features:
        raise UsageError(
            "Feature vectors have no left and right. Drop ", Option("mirror_blind"), "."
        )
    kernel = make_kernel(name, manifest.settings.size if blind else None, **own)
    if not suits(kernel, manifest.features):
        raise UsageError(
            f"The {name} kernel cannot compare {manifest.shape}. Choose another ",
            Option("kernel"),
            ".",
        )
    return kernel


def filled(clips: Clips) -> Clips:
    """These clips, if there are some."""
    if not len(clips):
        raise StoreError(f"{clips.store.path} holds no clips. Add some with ", Call("fit"), ".")
    return clips


def read_clips(store: "Place | Collection") -> Clips:
    """The clips of a store or a Collection that has some."""
    if store is None or isinstance(store, str | os.PathLike):
        return filled(Clips.read(DiskStore.at(store)))
    if not hasattr(store, "_all"):  # Collection cannot be imported here
        raise UsageError(
            f"Got a {type(store).__name__} in place of a store. Give its path, or a Collection."
        )
    return store._clips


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


def mention_mixed_rates(*stores: Clips) -> Message | None:
    """Returns the warning, if it gave one."""
    slowest = min(clips.table["rate"].min() for clips in stores)
    fastest = max(clips.table["rate"].max() for clips in stores)
    if fastest <= MIXED_RATES * slowest:
        return None
    warning = Message(
        f"The clips run at {slowest:.3g} to {fastest:.3g} frames a second, and a model depends on "
        "the rate. To compare them at one, fit with ",
        Option("fps", float(f"{slowest:.3g}")),
        ".",
    )
    log.warning(warning)
    return warning
