"""Fitting a caller's arrays into a store in memory."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.compute.resources import Resources
from dynkern.fitting.jobs import chosen_models, new_jobs
from dynkern.fitting.plan import features_in, settings_for
from dynkern.fitting.run import FitReport, fit_into
from dynkern.fitting.task import FitContext
from dynkern.store.base import MemoryStore
from dynkern.store.clips import Clips
from dynkern.store.records import Manifest
from dynkern.video.source import Source

FROM_VECTORS = "call Collection.from_vectors, which takes one vector for each clip."
MIN_EMBEDDING_LENGTH = 32


def fit_arrays(
    arrays: Mapping[Any, ArrayLike] | Iterable[ArrayLike],
    settings: Mapping[str, Any],
    models: str | Iterable[str] | None,
    resources: Resources,
) -> Clips:
    """An array that cannot be used is an error: skipping it would shift the caller's labels."""
    store, report = MemoryStore(), FitReport()
    manifest = Manifest(settings_for(store, settings), models=chosen_models(models))
    sources = _sources(arrays)
    if misreading := _misreading(arrays, sources):
        log.warning(misreading)
    fit_into(store, new_jobs(sources, manifest.models), FitContext(manifest), resources, report)
    if failed := [source.name for source in sources if source.name in report.skipped]:
        others = f" So too for {some(failed[1:])}." if failed[1:] else ""
        hint = f" {misreading}" if misreading else ""
        raise InputError(f"The array {failed[0]} ", report.skipped[failed[0]], others, hint)
    return Clips.read(store)


def _sources(arrays: Mapping[Any, ArrayLike] | Iterable[ArrayLike]) -> list[Source]:
    if isinstance(arrays, str | bytes) or not isinstance(arrays, Iterable):
        raise UsageError("arrays must be a dict or a list of arrays. For files, use dynkern.fit.")
    if getattr(arrays, "ndim", 2) < 2 and getattr(arrays, "dtype", object) != object:  # noqa: E721
        raise UsageError(
            "arrays is a single row of numbers. For one series, give a list: from_arrays([row]). "
            f"If it is an embedding, {FROM_VECTORS}"
        )
    pairs = arrays.items() if isinstance(arrays, Mapping) else enumerate(arrays)
    sources = [Source.of_array(str(name), array) for name, array in pairs]
    if not sources:
        raise UsageError("arrays is empty. Give at least one array.")
    for name, count in Counter(source.name for source in sources).items():
        if count > 1 or not name or "\0" in name:
            raise UsageError(f"{name!r} cannot name an array. Give each a name of its own.")
    shapes = {source.name: source.array.shape for source in sources if source.array is not None}
    kinds = {features_in(shape): f"{name} is {shape}" for name, shape in shapes.items()}
    if len(kinds) > 1:
        raise InputError(
            f"The arrays are of different kinds: {' and '.join(list(kinds.values())[:2])}. Give "
            "only frames, or only vectors of one length."
        )
    return sources


def _misreading(arrays: object, sources: list[Source]) -> str | None:
    """What the arrays were taken for, where the caller may well have meant something else."""
    each = [source.array for source in sources if source.array is not None]
    shape = each[0].shape
    if len(shape) <= 2:
        features = counted(shape[1] if shape[1:] else 1, "feature")
        steps = counted(shape[0], "step") if shape else ""
        kind = f"a time series of {steps} and {features}" if shape else "a number"
    else:
        kind = f"a video of {counted(shape[0], 'frame')}, each {shape[2]}x{shape[1]}"
    if getattr(arrays, "ndim", 0) > 1:
        taken = f"Took one array of shape {(len(each), *shape)} for {counted(len(each), 'clip')}"
        remedy = f" If its rows are embeddings, {FROM_VECTORS}" if len(shape) == 1 else ""
        return f"{taken}, each {kind}. For one clip, give a list: from_arrays([array]).{remedy}"
    if _look_like_embeddings(each):
        taken = f"Took each array of shape {shape} for {kind}"
        return f"{taken}. If they are embeddings, {FROM_VECTORS}"
    return None


def _look_like_embeddings(arrays: list[np.ndarray]) -> bool:
    """Rows of one length, in which a number says nothing of the next, as it would in a series."""
    if len({array.shape for array in arrays}) > 1 or arrays[0].dtype.kind not in "iuf":
        return False
    if np.squeeze(arrays[0]).ndim != 1 or arrays[0].size < MIN_EMBEDDING_LENGTH:
        return False
    rows = np.array([array.ravel() for array in arrays[:100]], float)
    with np.errstate(all="ignore"):  # the fit explains values that are not finite
        rows -= rows.mean(axis=1, keepdims=True)
        correlations = np.vecdot(rows[:, 1:], rows[:, :-1]) / np.vecdot(rows, rows)
        return bool(np.median(abs(correlations)) < 3 / rows.shape[1] ** 0.5)
