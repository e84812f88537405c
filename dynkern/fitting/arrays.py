"""Fitting a caller's arrays into a store in memory."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.text import some
from dynkern.compute.resources import Resources
from dynkern.fitting.jobs import chosen_models, new_jobs
from dynkern.fitting.plan import features_in, settings_for
from dynkern.fitting.run import FitReport, fit_into
from dynkern.fitting.task import Terms
from dynkern.store.base import MemoryStore
from dynkern.store.clips import Clips
from dynkern.store.records import Manifest
from dynkern.video.source import Source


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
    fit_into(store, new_jobs(sources, manifest.models), Terms(manifest), resources, report)
    if failed := [source.name for source in sources if source.name in report.skipped]:
        others = f" So too for {some(failed[1:])}." if failed[1:] else ""
        raise InputError(f"The array {failed[0]} ", report.skipped[failed[0]], others)
    return Clips.read(store)


def _sources(arrays: Mapping[Any, ArrayLike] | Iterable[ArrayLike]) -> list[Source]:
    if isinstance(arrays, str | bytes) or not isinstance(arrays, Iterable):
        raise UsageError("arrays must be a dict or a list of arrays. For files, use dynkern.fit.")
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
