"""From a caller's keywords to the things that they name: resources and a kernel."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from dynkern.api.base import Other, read_against, read_clips
from dynkern.basics.errors import StoreError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute.matrices import kernel_in_use
from dynkern.compute.resources import Resources
from dynkern.io.weights import read_weights
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel, option_names, suits
from dynkern.neighbors.space import ClipSpace
from dynkern.store.clips import Clips
from dynkern.store.given import vector_length
from dynkern.store.records import Manifest

RESOURCES = tuple(field.name for field in fields(Resources))
MIXED_RATES = 1.5


def resources_in(options: Mapping[str, Any]) -> Resources:
    return Resources(**{name: options[name] for name in RESOURCES if name in options})


def kernel_options_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in RESOURCES}


def choose_kernel(name: str | None, options: Mapping[str, Any], manifest: Manifest) -> Kernel:
    """The named kernel, or else the store's own, with its options if they suit the store."""
    own = kernel_options_in(options)
    name = name or ("joint" if "vector_weight" in own else manifest.kernel)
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


def space_against(space: ClipSpace, against: Other, exact: bool = False) -> ClipSpace:
    """Another store's clips under the same kernel, if they can be compared with these."""
    # Given vectors compare whatever the footage is, and even where there is none.
    other = read_against(space.clips, against) if space.kernel.models else read_clips(against)
    theirs = ClipSpace.of(other, space.kernel, space.resources, exact)
    if space.kernel.uses_vectors:
        lengths = vector_length(space.clips), vector_length(theirs.clips)
        if lengths[0] != lengths[1]:
            raise StoreError(
                f"The vectors of {space.clips.store.path} have {lengths[0]} numbers, and those of "
                f"{other.store.path} have {lengths[1]}. Make both with the same network."
            )
    return theirs


def mention_mixed_rates(kernel: Kernel, *stores: Clips) -> Message | None:
    """Returns the warning, if it gave one."""
    if not kernel.models:
        return None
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


def choose_space(
    clips: Clips, name: str | None, options: Mapping[str, Any], exact: bool = False
) -> ClipSpace:
    """The clips under the named kernel, or else under the store's own."""
    resources = resources_in(options)
    return ClipSpace.of(clips, choose_kernel(name, options, clips.manifest), resources, exact)


def current_space(
    clips: Clips, name: str | None, options: Mapping[str, Any], exact: bool = False
) -> ClipSpace:
    """The clips under the named kernel, or else under that of the current matrix."""
    if name is not None or "vector_weight" in options:
        return choose_space(clips, name, options, exact)
    if unused := kernel_options_in(options):
        raise UsageError(
            "The current matrix has no use for ",
            Option(min(unused)),
            ". If that is a kernel's option, name the kernel with ",
            Option("kernel"),
            ".",
        )
    return ClipSpace.of(clips, kernel_in_use(clips), resources_in(options), exact)
