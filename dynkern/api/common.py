"""What most steps begin with: a store's clips, a kernel, labels, and a place for the output."""

import os
from collections.abc import Collection, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from dynkern.basics.errors import DynkernError, StoreError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.compute.resources import Resources
from dynkern.io.labels import Labels, read_labels
from dynkern.io.weights import read_weights
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel, option_names
from dynkern.store.clips import Clips
from dynkern.store.records import Manifest
from dynkern.store.store import Place, Store

PathLike = str | os.PathLike[str]
MIXED_RATES = 1.5


def read_clips(store: Place) -> Clips:
    """The clips of a store that has some."""
    clips = Clips.read(Store.at(store))
    if not len(clips):
        raise StoreError(f"{clips.store.path} holds no clips. Add some with `dynkern fit VIDEOS`.")
    return clips


def read_against(clips: Clips, against: PathLike) -> Clips:
    other = read_clips(against)
    if other.manifest.shape != clips.manifest.shape:
        raise StoreError(
            f"{clips.store.path} holds {clips.manifest.shape} and {other.store.path} holds "
            f"{other.manifest.shape}. Fit both from one kind of input, with one --size."
        )
    return other


def as_names(paths: PathLike | Iterable[PathLike]) -> list[str]:
    """One path or many, as a list."""
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def take_resources(options: dict[str, Any]) -> Resources:
    """Remove `jobs`, `memory`, `device` and `scheduler` from `options`."""
    names = [field.name for field in fields(Resources)]
    return Resources(**{name: options.pop(name) for name in names if name in options})


def choose_kernel(name: str, options: dict[str, Any], manifest: Manifest) -> Kernel:
    """The kernel with these options, if it suits the store."""
    if options.get("weight") is not None and "weight" in option_names(name):
        options = options | {"weight": read_weights(options["weight"], manifest)}
    if options.get("view") == "patches" and manifest.features:
        raise UsageError("Clips of feature vectors have no patches. Drop --view.")
    return make_kernel(name, **options)


def mention_mixed_rates(*stores: Clips) -> None:
    slowest = min(clips.table["rate"].min() for clips in stores)
    fastest = max(clips.table["rate"].max() for clips in stores)
    if fastest > MIXED_RATES * slowest:
        log.warning(
            f"The clips run at {slowest:.3g} to {fastest:.3g} frames a second, and a model "
            f"depends on the rate. To compare them at one, fit with --fps {slowest:.3g}."
        )


def label_clips(clips: Clips, source: PathLike) -> Labels:
    labels = read_labels(os.fspath(source), clips.paths, clips.names)
    if labels.unknown:
        rows = counted(len(labels.unknown), "row")
        log.warning(f"No stored clip matches {rows} of {source}: {some(labels.unknown, 10)}.")
    return labels


def some(names: Collection[str], most: int = 3) -> str:
    shown = ", ".join(list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def output_path(output: PathLike, suffixes: Collection[str]) -> Path:
    """Check a place to write to, before the work that would fill it."""
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"The suffix of {output} picks the format. End it in {' or '.join(suffixes)}."
        )
    folder = path.resolve().parent
    if path.is_dir():
        raise DynkernError(f"{output} is a folder. Name a file to write.")
    if not folder.is_dir():
        raise DynkernError(f"There is no folder {path.parent} to write {path.name} in. Make it.")
    if not os.access(folder, os.W_OK):
        raise DynkernError(f"The folder of {output} cannot be written to. Choose another.")
    return path


def protect_inputs(path: Path | None, stores: Iterable[Clips], *inputs: object) -> None:
    """Refuse an output that would land on a store, a fitted file or one of the `inputs`."""
    if path is None:
        return
    target = path.resolve()
    taken = any(isinstance(i, str | os.PathLike) and Path(i).resolve() == target for i in inputs)
    for clips in stores:
        inside = not clips.store.is_export and target.parent == clips.store.folder.resolve()
        record = clips.ledger.latest.get(str(target))
        taken |= inside or target == clips.store.path.resolve() or record in clips.ledger.held
    if taken:
        raise UsageError(f"Writing {path} would replace an input. Choose another name.")
