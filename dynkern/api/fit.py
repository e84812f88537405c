"""Fitting files into a store."""

from collections.abc import Iterable
from typing import Unpack

from dynkern.api.keywords import FitOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import check_range
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.fitting import plan
from dynkern.fitting.defaults import PATIENCE
from dynkern.fitting.jobs import Job, chosen_models, new_jobs, usual_models
from dynkern.fitting.lacks import Lacks
from dynkern.fitting.run import FitReport, fit_into, skip
from dynkern.fitting.task import Terms
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.records import Manifest
from dynkern.video.source import Source
from dynkern.video.sources import find_sources

Shard = tuple[int, int] | None
Names = tuple[str, ...] | None  # of models, or None for the usual ones


@public
def fit(
    paths: PathLike | Iterable[PathLike] | None = None,
    *,
    store: StorePath = None,
    models: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: Shard = None,
    timeout: float = PATIENCE,
    **settings: Unpack[FitOptions],
) -> FitReport:
    """Fit the files that are new or changed, and add the models that stored ones lack.

    A bad file is skipped, not an error. The report has `files`, `clips`, `completed`, `unchanged`,
    and `skipped`, a dict of reasons. A store keeps the settings of its first fit.

    Args:
        paths: Files and folders; by default, every stored file that lacks a model.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
        models: The names of the models to fit; by default all, or those that a small store has.
        jobs: Cores to use; all by default.
        scheduler: The address of a Dask scheduler to fit on.
        shard: (I, N), to fit only the I-th of N shares of the files.
        timeout: Seconds without a frame, after which a file is skipped.
    """
    target, resources = DiskStore.at(store), Resources(jobs=jobs, scheduler=scheduler)
    check_range(Option("timeout"), timeout, 0.1, 10**6)
    target.check_writable()
    manifest = Manifest(plan.settings_for(target, settings), models=chosen_models(models))
    report = FitReport()
    if paths is None:
        work = _for_stored(target, manifest.models, shard, report)
    else:
        work = _for_paths(as_names(paths), target, manifest.models, shard, report)
    spill = None if scheduler else target  # a cluster's workers need not see the store
    fit_into(target, work, Terms(manifest, timeout, spill), resources, report)
    return report


def _for_stored(store: DiskStore, models: Names, shard: Shard, report: FitReport) -> list[Job]:
    if not store.exists():
        raise UsageError(f"There is no store at {store.path} to complete. Name some videos to fit.")
    clips = Clips.read(store)
    files = plan.share(range(len(clips.sources)), shard)
    lacks = Lacks(clips.of_files(files), models)
    sources, problems = lacks.reachable()
    for name, reason in problems:
        skip(report.skipped, name, reason)
    report.unchanged = len(files) - len(lacks.files())
    return lacks.completing(sources)


def _for_paths(
    names: list[str], store: DiskStore, models: Names, shard: Shard, report: FitReport
) -> list[Job]:
    sources, problems = find_sources(names)
    clips = Clips.read(store) if store.exists() else None
    strays = plan.strays(sources) if clips is None else {}
    sources = list(plan.share(plan.in_order(sources), shard))
    for name, reason in problems + [(s.name, strays[s.path]) for s in sources if s.path in strays]:
        skip(report.skipped, name, reason)
    if clips is None:
        return new_jobs((source for source in sources if source.path not in strays), models)

    stored, new = list[Source](), list[Source]()
    for source in sources:
        (stored if clips.ledger.is_fitted(source.path, source.fingerprint) else new).append(source)
    plan.mention_moves(clips.ledger, new)
    lacks = Lacks(clips, models or usual_models(clips))
    completing = lacks.completing(stored)
    report.unchanged = len(stored) - len(completing)
    return [lacks.afresh(source) for source in new] + completing
