"""From files to their page: fit what is new, and show those files alone."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from dynkern.api.base import read_clips
from dynkern.api.choices import kernel_options_in
from dynkern.api.collection import Collection
from dynkern.api.fit import fit
from dynkern.api.keywords import FitOptions, KernelOptions, public
from dynkern.api.page import SUFFIXES
from dynkern.basics.errors import DynkernError, InputError, StoreError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import PATIENCE_SECONDS
from dynkern.basics.text import some
from dynkern.fitting import plan
from dynkern.fitting.run import FitReport, skip
from dynkern.io.label_table import read_rows
from dynkern.io.labels import LabelSource, read_labels
from dynkern.io.outputs import output_path
from dynkern.kernels.table import default_kernel, make_kernel, option_names
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.ledger import Ledger
from dynkern.video.formats import VIDEO_SUFFIXES
from dynkern.video.sources import Source, find_sources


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
    sources, problems = find_sources(names)
    _check_kernel(kernel or (target.manifest().kernel if target.exists() else None), rest, sources)
    if sources and isinstance(labels, str | os.PathLike):
        _check_labels(labels, sources)

    if not names:
        report = FitReport()
    elif _is_read_only(target):
        report = _without_fitting(target, sources, problems)
    else:
        report = fit(names, store=store, jobs=options.get("jobs"), timeout=timeout, **settings)
    kept = [source for source in sources if source.name not in report.skipped]
    if names and not kept:
        raise InputError(f"There is nothing to show: no video in {some(names)} could be fitted.")
    clips = _of_sources(read_clips(store), kept) if names else read_clips(store)
    Collection(clips).explore(output, labels=labels, kernel=kernel, **rest)
    return report


def _check_kernel(name: str | None, options: dict[str, Any], sources: list[Source]) -> None:
    """With no name, the store is new, and its kernel depends on what its files turn out to hold."""
    own = {
        k: v for k, v in kernel_options_in(options).items() if k not in ("weight", "mirror_blind")
    }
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


def _is_read_only(store: DiskStore) -> bool:
    try:
        store.check_writable()
    except StoreError:
        return store.exists()
    return False


def _without_fitting(
    store: DiskStore, sources: list[Source], problems: list[tuple[str, str]]
) -> FitReport:
    """The report of a fit that can add nothing."""
    report, ledger = FitReport(), Ledger.read(store)
    unfitted = f"is new or changed, and {store.path} is read-only. Fit it into another store."
    new = [s for s in sources if not ledger.is_fitted(s.path, s.fingerprint)]
    for name, reason in problems + [(source.name, unfitted) for source in new]:
        skip(report.skipped, name, reason)
    report.unchanged = len(sources) - len(new)
    return report


def _of_sources(clips: Clips, sources: list[Source]) -> Clips:
    """Their clips, named as given now: a stored name may hold a folder that is not to be shown."""
    names, stored = {source.path: source.name for source in sources}, clips.sources
    files = [file for file in range(len(stored)) if stored.path(file) in names]
    return replace(clips.of_files(files), aliases=names)
