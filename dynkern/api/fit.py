"""Fitting files into a store."""

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from dynkern.api.common import PathLike, as_names
from dynkern.basics.arrays import nbytes
from dynkern.basics.errors import InputError
from dynkern.basics.limits import check_range
from dynkern.basics.progress import log, progress
from dynkern.basics.wording import Option
from dynkern.compute.cluster import cluster
from dynkern.compute.pool import WorkerLost, outcome, processes
from dynkern.compute.resources import Resources
from dynkern.fitting import plan as fit_plan
from dynkern.fitting.task import Fitted, admit, fit_file
from dynkern.store.clips import refresh_summaries
from dynkern.store.ledger import Ledger
from dynkern.store.records import Batch, FileRecord, Manifest
from dynkern.store.store import Place, Store
from dynkern.video.settings import PATIENCE, FitSettings
from dynkern.video.sources import Source, find_sources

BATCH_BYTES = 2**25


@dataclass
class FitReport:
    files: int = 0  # fitted by this call
    clips: int = 0  # from those files
    unchanged: int = 0  # files that the store already had
    skipped: dict[str, str] = field(default_factory=dict)  # name to reason


def fit(
    paths: PathLike | Iterable[PathLike],
    *,
    store: Place = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: tuple[int, int] | None = None,
    timeout: float = PATIENCE,
    **settings: Any,
) -> FitReport:
    """Fit the files and folders that are new or changed. A bad file is skipped, not an error.

    `settings` are `size=(width, height)`, `order`, `center`, `crop`, `fps`, `skip_frames`,
    `split`, `clip_frames`, `stride`, `count` and `seed`; a store keeps those of its first fit.
    """
    target, resources = Store.at(store), Resources(jobs=jobs, scheduler=scheduler)
    check_range(Option("timeout"), timeout, 0.1, 10**6)
    target.check_writable()
    chosen = fit_plan.settings_for(target, settings)
    sources, problems = find_sources(as_names(paths))
    strays = {} if target.exists() else fit_plan.strays(sources)
    sources = fit_plan.share(sources, shard)
    problems += [(source.name, strays[source]) for source in sources if source in strays]
    sources = [source for source in sources if source not in strays]
    ledger = Ledger.read(target)
    new = [source for source in sources if not ledger.is_fitted(source.path, source.fingerprint)]
    report = FitReport(unchanged=len(sources) - len(new))
    for name, reason in problems:
        skip(report.skipped, name, reason)
    fit_plan.mention_moves(ledger, new)
    results = fit_sources(new, chosen, resources, report.skipped, timeout, spill=target)
    with closing(results), closing(_Batcher(target, ledger.next_stamp())) as batcher:
        for source, fitted in results:
            try:
                admit(target, Manifest(chosen, fitted.features))
            except InputError as error:
                skip(report.skipped, source.name, str(error))
                continue
            batcher.add(source, fitted)
            report.files += 1
            report.clips += fitted.count
    if report.files:
        refresh_summaries(target)
    return report


def fit_sources(
    sources: Sequence[Source],
    settings: FitSettings,
    resources: Resources,
    skipped: dict[str, str],
    patience: float = PATIENCE,
    spill: Store | None = None,
    quiet: bool = False,  # leave the files' notices to the caller
) -> Generator[tuple[Source, Fitted], None, None]:
    """Fit in workers, in any order. Each file that fails is reported, and added to `skipped`."""
    if not sources:
        return
    if resources.scheduler:
        pool, spill = cluster(resources.scheduler), None  # its workers need not see the store
    else:
        pool = processes(min(resources.workers, len(sources)))
    with pool as run, progress("Fitting", len(sources)) as advance:
        for source, future in run(fit_file, sources, lambda s: (s.path, settings, patience, spill)):
            try:
                fitted = outcome(future)
            except InputError as error:
                skip(skipped, source.name, str(error))
            except WorkerLost as lost:
                cause = (
                    f"gave no frame for {patience:g} s" if lost.stalled else "crashed the decoder"
                )
                remedy = "Raise --timeout, or re-encode it." if lost.stalled else "Re-encode it."
                skip(skipped, source.name, f"{cause}. {remedy}")
            else:
                for notice in () if quiet else fitted.notices:
                    log.warning(f"{source.name}: {notice}")
                yield source, fitted
            advance(1)


def skip(skipped: dict[str, str], name: str, reason: str) -> None:
    skipped[name] = reason
    log.warning(f"Skipped {name}: {reason}")


class _Batcher:
    """Commits fitted files in segments that are large, yet lose little to a kill."""

    def __init__(self, store: Store, stamp: int) -> None:
        self.store, self.stamp, self.batch, self.size = store, stamp, Batch(), 0
        self.began = self.committed = time.monotonic()

    def add(self, source: Source, fitted: Fitted) -> None:
        facts = source.path, source.name, source.fingerprint
        stamp = max(self.stamp, time.time_ns())
        self.batch.clips += fitted.clips  # first, so that no record is ever without its clips
        self.batch.files.append(FileRecord(*facts, stamp, fitted.fit, fitted.count))
        self.size += sum(nbytes(clip.arrays) for clip in fitted.clips)
        now = time.monotonic()
        interval = min(2 + (now - self.began) / 10, 60)
        if self.size > BATCH_BYTES or now - self.committed > interval:
            self.close()

    def close(self) -> None:
        """Commit what is waiting. This runs on Ctrl-C and on errors too."""
        if self.batch.files:
            self.store.commit(self.batch)
        self.batch, self.size, self.committed = Batch(), 0, time.monotonic()
