"""Running jobs in workers, and committing what they fit."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Thread

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted, natural_key, some
from dynkern.basics.wording import Message
from dynkern.compute.resources import Resources
from dynkern.compute.workers import Workers
from dynkern.fitting.forecast import announce
from dynkern.fitting.jobs import Job
from dynkern.fitting.task import FitContext, Fitted, admit, fit_file
from dynkern.linalg.compiled import is_any_cached
from dynkern.models.base import ClipModel
from dynkern.models.footage import Footage
from dynkern.store.base import MemoryStore, Store
from dynkern.store.clips import Clips
from dynkern.store.ledger import Ledger
from dynkern.store.records import FileRecord, Manifest, Transaction
from dynkern.video.clip import Clip
from dynkern.video.formats import is_table
from dynkern.video.settings import FitSettings

BATCH_BYTES = 2**25


@dataclass
class FitReport:
    files: int = 0  # fitted by this call
    clips: int = 0  # from those files
    unchanged: int = 0  # files that the store already had
    skipped: dict[str, str] = field(default_factory=dict)  # name to reason
    completed: int = 0  # stored files that gained the models which they lacked


def fit_into(
    store: Store, jobs: Sequence[Job], context: FitContext, resources: Resources, report: FitReport
) -> None:
    """Each job that fails is named, and added to the report's `skipped`."""
    if not jobs:
        return
    cores, scheduler, settings = resources.workers, resources.scheduler, context.manifest.settings
    files = [job.source for job in jobs if job.source.array is None]
    count = min(cores, len(jobs))
    workers = Workers(count, context.patience, isolated=bool(files), scheduler=scheduler)
    context = replace(context, threads=1 if scheduler else cores // count)
    numbers, sampled = {id(job): number for number, job in enumerate(jobs)}, []
    with closing(_Batcher(store)) as batcher, workers:
        if files and not scheduler:
            _compile_meanwhile(jobs[0], settings)
            if context.advise:
                announce(files, settings, workers, cores)
        with progress("Fitting", len(jobs)) as advance:
            for job, outcome in workers.run(partial(fit_file, context=context), jobs):
                try:
                    if isinstance(outcome, InputError):
                        raise outcome
                    admit(store, context.manifest, outcome.features)
                except InputError as error:
                    skip(report.skipped, job.source.name, error.message)
                else:
                    batcher.add(numbers[id(job)], job, outcome)
                    _account(report, job.source.name, outcome, context.advise)
                    if outcome.sampled:
                        sampled.append(job)
                advance(1)
    if sampled and context.advise:
        _mention_sampling(sampled)
    Ledger.read(store)  # which brings its summary up to date


def _compile_meanwhile(job: Job, settings: FitSettings) -> None:
    """On the first run, compile the models' loops here while the workers are still decoding."""
    may_be_series = is_table(job.source.path) or job.source.path.lower().endswith(".npy")
    if not may_be_series and not is_any_cached("dynkern.models"):
        models = [model for model in job.models if issubclass(model, ClipModel)]
        Thread(target=_fit_noise, args=(models, settings), daemon=True).start()


def _fit_noise(models: list[type[ClipModel]], settings: FitSettings) -> None:
    frames = np.random.default_rng(0).random((12, *settings.size[::-1]), np.float32)
    times = np.arange(len(frames)) / 25
    clip = Clip(frames, times, times > 0, 0, 0.48, 25, True, False, settings.size, "", b"", b"")
    for model in models:
        with suppress(Exception):  # if it matters, a worker will meet it too, and report it
            model().fit(clip, settings)


def _account(report: FitReport, name: str, fitted: Fitted, advise: bool) -> None:
    for notice in fitted.notices:
        if advise or not (isinstance(notice, Message) and notice.names_options):
            log.warning(Message(f"{name}: ", notice))
    if fitted.is_new:
        report.files += 1
        report.clips += fitted.count
    else:
        report.completed += 1


def _mention_sampling(jobs: list[Job]) -> None:
    names = sorted((job.source.name for job in jobs), key=natural_key)
    notice = (
        f"The motion of {counted(len(jobs), 'long file')} ({some(names)}) was sampled, in short "
        "runs of frames from the start to the end."
    )
    if all(Footage in job.models for job in jobs):
        notice += " The search for shared footage and duplicates still covers every frame."
    log.warning(notice)


def in_memory(
    jobs: Sequence[Job], like: Manifest, resources: Resources, skipped: dict[str, str]
) -> Clips:
    """The jobs' clips, in their order, fitted as a store of this manifest would fit them."""
    store = MemoryStore()
    store.establish(like)
    fit_into(store, jobs, FitContext(like, advise=False), resources, FitReport(skipped=skipped))
    return Clips.read(store)


def skip(skipped: dict[str, str], name: str, reason: str) -> None:
    skipped[name] = reason
    log.warning(Message(f"Skipped {name}: ", reason))


class _Batcher:
    """Commits fitted files in large segments, but so often that a kill loses little work."""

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
