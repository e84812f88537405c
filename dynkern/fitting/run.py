"""Running jobs in workers, and committing what they fit."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log, progress
from dynkern.basics.wording import Message
from dynkern.compute.cluster import cluster
from dynkern.compute.pool import Run, in_threads, processes
from dynkern.compute.resources import Resources
from dynkern.fitting.jobs import Job
from dynkern.fitting.outcomes import outcomes
from dynkern.fitting.task import Fitted, Terms, admit, fit_file
from dynkern.store.base import MemoryStore, Store
from dynkern.store.clips import Clips
from dynkern.store.ledger import Ledger
from dynkern.store.records import FileRecord, Manifest, Transaction

BATCH_BYTES = 2**25


@dataclass
class FitReport:
    files: int = 0  # fitted by this call
    clips: int = 0  # from those files
    unchanged: int = 0  # files that the store already had
    skipped: dict[str, str] = field(default_factory=dict)  # name to reason
    completed: int = 0  # stored files that gained the models which they lacked


def fit_into(
    store: Store, jobs: Sequence[Job], terms: Terms, resources: Resources, report: FitReport
) -> None:
    """Each job that fails is named, and added to the report's `skipped`."""
    if not jobs:
        return
    with (
        closing(_Batcher(store)) as batcher,
        _workers(jobs, resources) as run,
        progress("Fitting", len(jobs)) as advance,
    ):
        threads = 1 if resources.scheduler else max(1, resources.workers // len(jobs))
        terms, numbers = replace(terms, threads=threads), range(len(jobs))
        ended = outcomes(run, fit_file, numbers, lambda n: (jobs[n], terms), terms.patience)
        for number, outcome in ended:
            name = jobs[number].source.name
            try:
                if isinstance(outcome, InputError):
                    raise outcome
                admit(store, terms.manifest, outcome.features)
            except InputError as error:
                skip(report.skipped, name, error.message)
            else:
                batcher.add(number, jobs[number], outcome)
                _account(report, name, outcome, terms.advise)
            advance(1)
    Ledger.read(store)  # which brings its summary up to date


def _account(report: FitReport, name: str, fitted: Fitted, advise: bool) -> None:
    for notice in fitted.notices:
        if advise or not (isinstance(notice, Message) and notice.names_options):
            log.warning(Message(f"{name}: ", notice))
    if fitted.is_new:
        report.files += 1
        report.clips += fitted.count
    else:
        report.completed += 1


def in_memory(
    jobs: Sequence[Job], like: Manifest, resources: Resources, skipped: dict[str, str]
) -> Clips:
    """The jobs' clips, in their order, fitted as a store of this manifest would fit them."""
    store = MemoryStore()
    store.establish(like)
    fit_into(store, jobs, Terms(like, advise=False), resources, FitReport(skipped=skipped))
    return Clips.read(store)


def skip(skipped: dict[str, str], name: str, reason: str) -> None:
    skipped[name] = reason
    log.warning(Message(f"Skipped {name}: ", reason))


def _workers(jobs: Sequence[Job], resources: Resources) -> AbstractContextManager[Run]:
    if resources.scheduler:
        return cluster(resources.scheduler)
    only_arrays = all(job.source.array is not None for job in jobs)
    return (in_threads if only_arrays else processes)(min(resources.workers, len(jobs)))


class _Batcher:
    """Commits fitted files in segments that are large, yet lose little to a kill."""

    def __init__(self, store: Store) -> None:
        self.store, self.stamp = store, Ledger.read(store).next_stamp()
        self.batch, self.size = Transaction(), 0
        self.began = self.committed = time.monotonic()

    def add(self, number: int, job: Job, fitted: Fitted) -> None:
        if fitted.is_new:
            # In memory, the stamps keep the files in the order in which they were given.
            stamp = number if self.store.in_memory else max(self.stamp, time.time_ns())
            facts = job.path, job.source.name, job.source.fingerprint
            fitted.batch.files.append(FileRecord(*facts, stamp, fitted.fit, fitted.count))
        self.batch.extend(fitted.batch)
        self.size += fitted.batch.nbytes
        now = time.monotonic()
        interval = min(2 + (now - self.began) / 10, 60)  # a kill loses a tenth of the work so far
        if self.size > BATCH_BYTES or now - self.committed > interval:
            self.close()

    def close(self) -> None:
        """Commit what is waiting. This runs on Ctrl-C and on errors too."""
        if self.batch.files or self.batch.entries:
            self.store.commit(self.batch)
        self.batch, self.size, self.committed = Transaction(), 0, time.monotonic()
