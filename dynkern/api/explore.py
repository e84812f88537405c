"""From files to their page: fit what is new, and show those files alone."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from dynkern.api.base import read_clips
from dynkern.api.choices import kernel_options_in
from dynkern.api.collection import Collection
from dynkern.api.keywords import FitOptions, KernelOptions, public
from dynkern.api.page import SUFFIXES
from dynkern.api.paths import fitted_clips
from dynkern.basics.errors import DynkernError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import PATIENCE_SECONDS
from dynkern.fitting import plan
from dynkern.fitting.run import FitReport
from dynkern.io.label_table import read_rows
from dynkern.io.labels import LabelSource, read_labels
from dynkern.io.outputs import output_path
from dynkern.kernels.table import default_kernel, make_kernel, option_names
from dynkern.store.disk import DiskStore, StorePath
from dynkern.video.formats import VIDEO_SUFFIXES
from dynkern.video.source import Source
from dynkern.video.walk import find_sources


class ExploreOptions(FitOptions, KernelOptions, total=False):
    pass


@public
def explore(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    store: StorePath = None,
    output: PathLike = "explore.html",
    labels: LabelSource | None = None,
    kernel: str | None = None,
    timeout: float = PATIENCE_SECONDS,
    **options: Unpack[ExploreOptions],
) -> FitReport:
    """Fit what is new in `paths`, and write one self-contained HTML page. Returns fit's report.

    Args:
        paths: Files and folders. The page shows only what they hold; with none, the whole store.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
        output: The page to write.
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        kernel: The name of a kernel; by default the store's own.
        timeout: Seconds without a frame, after which a file is skipped.
    """
    settings: Any = {k: v for k, v in options.items() if k in FitOptions.__annotations__}
    rest: Any = {k: v for k, v in options.items() if k not in settings}
    names, target = as_names(paths), DiskStore.at(store)

    # A fit may take hours, so whatever can be refused is refused before it.
    output_path(output, SUFFIXES, labels, *names)
    plan.settings_for(target, settings)
    sources, _ = find_sources(names)
    _check_kernel(kernel or (target.manifest().kernel if target.exists() else None), rest, sources)
    if sources and isinstance(labels, str | os.PathLike):
        _check_labels(labels, sources)

    if names:
        jobs = options.get("jobs")
        clips, report = fitted_clips(names, store, jobs=jobs, timeout=timeout, **settings)
    else:
        clips, report = read_clips(store), FitReport()
    Collection(clips).explore(output, labels=labels, kernel=kernel, **rest)
    return report


def _check_kernel(name: str | None, options: dict[str, Any], sources: list[Source]) -> None:
    """With no name, the store is new, and its kernel depends on what its files turn out to hold."""
    needs_store = "weight", "mirror_blind"
    own = {k: v for k, v in kernel_options_in(options).items() if k not in needs_store}
    name = "joint" if "vector_weight" in own and name in (None, "blend", "series") else name
    if name is None:
        videos = any(VIDEO_SUFFIXES.fullmatch(Path(source.path).suffix) for source in sources)
        name = default_kernel(features=1, models=None)
        if videos or not own.keys() <= set(option_names(name)):
            name = default_kernel(features=None, models=None)
    make_kernel(name, **own)


def _check_labels(labels: PathLike, sources: list[Source]) -> None:
    try:
        read_labels(labels, [s.path for s in sources], [s.name for s in sources])
    except DynkernError:
        if not _names_windows(Path(labels)):
            raise


def _names_windows(file: Path) -> bool:
    """Does this label file name parts of files, which can be matched only after the fit?"""
    with suppress(OSError, DynkernError):
        rows = read_rows(file, str(file), lambda cell: "#t=" in cell)
        return any("#t=" in row.clip + row.path for row in rows)
    return False
