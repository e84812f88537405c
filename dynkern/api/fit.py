"""Fitting files into a store."""

from collections.abc import Iterable
from typing import Unpack

from dynkern.api.base import read_clips
from dynkern.api.keywords import FitOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import PATIENCE_SECONDS, check_range
from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.fitting import plan
from dynkern.fitting.jobs import Job, MissingModels, chosen_models, new_jobs, usual_models
from dynkern.fitting.run import FitReport, fit_into, skip
from dynkern.fitting.task import FitContext
from dynkern.io.given import NamedVectors, VectorSource, read_vectors
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.given import carry_vectors, mention_clips_without_vectors, store_vectors
from dynkern.store.records import Manifest
from dynkern.video.source import Source
from dynkern.video.walk import find_sources

ShardChoice = tuple[int, int] | None
Names = tuple[str, ...] | None  # of models, or None for the usual ones


@public
def fit(
    paths: PathLike | Iterable[PathLike] | None = None,
    *,
    store: StorePath = None,
    models: str | Iterable[str] | None = None,
    vectors: VectorSource | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: ShardChoice = None,
    timeout: float = PATIENCE_SECONDS,
    **settings: Unpack[FitOptions],
) -> FitReport:
    """Fit the files that are new or changed, and add the models that stored ones lack.

    A bad file is skipped, not an error. The report has `files`, `clips`, `completed`, `unchanged`,
    and `skipped`, a dict of reasons. A store keeps the settings of its first fit.

    Args:
        paths: Files and folders; by default, every stored file that lacks a model.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
        models: The names of the models to fit; by default all, or those that a small store has.
        vectors: Your own vector for each clip, to store under its name: a mapping, a DataFrame, or
            a .npz, .csv, .h5 or .parquet file. With no `paths` or `models`, nothing is fitted.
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
    given = None if vectors is None else read_vectors(vectors)  # before hours of fitting
    if given and paths is None and models is None and target.exists():
        work = []
    elif paths is None:
        work = _for_stored(target, manifest.models, shard, report)
    else:
        work = _for_paths(as_names(paths), target, manifest.models, shard, report)
    spill = None if scheduler else target  # a cluster's workers need not see the store
    fit_into(target, work, FitContext(manifest, timeout, spill), resources, report)
    carry_vectors(target)
    if given:
        _add_vectors(read_clips(store), given, report)
    return report


def _add_vectors(clips: Clips, given: NamedVectors, report: FitReport) -> None:
    rows, vectors, unknown = given.match(clips)
    store_vectors(clips, rows, vectors)
    log.info(f"Stored {counted(len(rows), 'vector')} of {vectors.shape[1]:,} numbers.")
    for name, fault in given.unusable.items():
        skip(report.skipped, name, f"its vector {fault}")
    if unknown:
        log.warning(
            f"No stored clip matches {counted(len(unknown), 'vector')}: {some(unknown, 10)}."
        )
    report.skipped = dict.fromkeys(unknown, "names no stored clip. Fit it first.") | report.skipped
    mention_clips_without_vectors(Clips.read(clips.store))


def _for_stored(
    store: DiskStore, models: Names, shard: ShardChoice, report: FitReport
) -> list[Job]:
    if not store.exists():
        raise UsageError(f"There is no store at {store.path} to complete. Name some videos to fit.")
    clips = Clips.read(store)
    files = plan.of_shard(range(len(clips.sources)), shard)
    missing = MissingModels(clips.of_files(files), models or usual_models(clips, None))
    sources, problems = missing.reachable()
    for name, reason in problems:
        skip(report.skipped, name, reason)
    report.unchanged = len(files) - len(missing.files())
    return missing.completing(sources)


def _for_paths(
    names: list[str], store: DiskStore, models: Names, shard: ShardChoice, report: FitReport
) -> list[Job]:
    sources, problems = find_sources(names)
    clips = Clips.read(store) if store.exists() else None
    sources = plan.in_natural_order(sources)
    if clips is not None and plan.follow_renames(clips, sources):
        clips = Clips.read(store)
    odd = plan.of_another_kind(sources) if clips is None else {}
    sources = list(plan.of_shard(sources, shard))
    for name, reason in problems + [(s.name, odd[s.path]) for s in sources if s.path in odd]:
        skip(report.skipped, name, reason)
    if clips is None:
        return new_jobs((source for source in sources if source.path not in odd), models)

    stored, new = list[Source](), list[Source]()
    for source in sources:
        (stored if clips.ledger.is_fitted(source.path, source.fingerprint) else new).append(source)
    missing = MissingModels(clips, models or usual_models(clips, clips.manifest.models))
    completing = missing.completing(stored)
    report.unchanged = len(stored) - len(completing)
    return [missing.afresh(source) for source in new] + completing
