"""Fitting one file: the task that a worker runs, here or on a cluster."""

import hashlib
import secrets
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import InputError, StoreError
from dynkern.basics.limits import PATIENCE_SECONDS
from dynkern.basics.wording import Option
from dynkern.compute.workers import Beat
from dynkern.fitting.jobs import Job
from dynkern.kernels.table import default_kernel
from dynkern.models.base import ClipModel, FileModel, Input, Model
from dynkern.store.base import Store
from dynkern.store.records import CLIP, UNLISTED, Manifest, ModelEntry, Transaction
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

if TYPE_CHECKING:
    from dynkern.video.frames import Frame

SPILL_BYTES = 4 * 2**20

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class FitContext:
    """What all the jobs of a run share."""

    manifest: Manifest  # for a new store; the first file then settles its features and kernel
    patience: float = PATIENCE_SECONDS
    spill: Store | None = None  # A long file's clips are committed here early, to bound memory.
    threads: int = 1
    advise: bool = (
        True  # Give advice on the settings. It is no use if the user did not choose them.
    )


@dataclass
class Fitted:
    fit: int
    is_new: bool  # or else it adds models to stored clips, and needs no record
    count: int = 0  # clips
    batch: Transaction = field(default_factory=Transaction)  # what is not yet in the store
    features: int | None = None
    sampled: bool = False  # it is one clip, and too long for the models to see all its frames
    notices: list[str] = field(default_factory=list)


class _ClipsChanged(Exception):
    """A file no longer splits as it did, as may happen with another version of a decoder."""


def fit_file(job: Job, beat: Beat, context: FitContext) -> Fitted:
    """Fit one file. Clips that are committed early do not count until the file's record is."""
    try:
        return _Fitting(job, context).run(beat)
    except _ClipsChanged:
        assert job.stored
        return fit_file(Job(job.source, job.models + job.stored.models), beat, context)


def admit(store: Store, manifest: Manifest, features: int | None) -> None:
    """Make sure that the store exists, and that clips of this kind belong in it."""
    own = replace(manifest, features=features, kernel=default_kernel(features, manifest.models))
    actual = store.establish(own)
    if actual.settings != own.settings:
        raise StoreError(
            f"Another job has just created {store.path} with other fit settings. "
            "Give every job the same ones, or choose another ",
            Option("store"),
            ".",
        )
    if actual.features != features:
        raise InputError(
            f"holds {own.shape if features else 'frames'}, but the store holds {actual.shape}. "
            "Use another store for it."
        )


class _Fitting:
    def __init__(self, job: Job, context: FitContext) -> None:
        self.job, self.context, self.settings = job, context, context.manifest.settings
        fit = int(job.stored.rows["fit"][0]) if job.stored else secrets.randbits(62) + 1
        self.result = Fitted(fit, is_new=not job.stored)
        # The stored clips that have not come by yet.
        self.awaited = {int(row["id"]): row for row in job.stored.rows} if job.stored else {}
        models = [model() for model in job.models if model.reads]
        self.of_clips = [model for model in models if isinstance(model, ClipModel)]
        self.of_file = [model for model in models if isinstance(model, FileModel)]
        self.watchers = _models_reading(self.of_file, Input.GREY, Input.COLOUR)

    def run(self, beat: Beat) -> Fitted:
        from dynkern.video.reading import Reading  # only workers load the decoders

        job, result = self.job, self.result
        reading = Reading(
            job.source,
            self.settings,
            notify=result.notices.append,
            beat=beat,
            watch=self.see,
            span=job.span,
            threads=self.context.threads,
            colour=bool(_models_reading([*self.of_clips, *self.of_file], Input.COLOUR)),
            sound=bool(_models_reading(self.of_clips, Input.SOUND)),
        )
        if self.of_clips or not job.stored:
            for clip in reading.clips():
                self.add_clip(clip)
                beat()
            if self.awaited:
                raise _ClipsChanged
        elif self.watchers:
            reading.skim()
        else:
            reading.read_packets()
        for model in self.suited(self.of_file):
            for frame in reading.video.key_frames() if Input.KEY_FRAMES in model.reads else ():
                model.see_key_frame(frame)
            for block in reading.video.sound(span=job.span) if Input.SOUND in model.reads else ():
                model.hear(block)
            self.add_entry(model, result.fit, model.finish(reading.recording))
        return result

    def suited(self, models: list[M]) -> list[M]:
        return [model for model in models if model.suits(self.result.features is not None)]

    def see(self, frame: "Frame", small: np.ndarray) -> None:
        self.result.features = len(small) if small.ndim == 1 else None
        for model in self.suited(self.watchers):
            model.see(frame, small)

    def add_clip(self, clip: Clip) -> None:
        result = self.result
        result.features = clip.frames.shape[1] if clip.frames.ndim == 2 else None
        if not self.suited([*self.of_clips, *self.of_file]):
            kind = "frames" if result.features is None else "feature vectors"
            cause = f"holds {kind}, which none of the chosen models suits. Change "
            raise InputError(cause, Option("models"), ".")
        result.sampled = clip.whole and (clip.longer or clip).sampled
        key, result.count = result.fit + result.count, result.count + 1
        if result.is_new:
            row: np.ndarray | None = _catalog_row(clip, self.settings, result.fit, key)
        else:
            row = self.stored_row(clip, key)
        if row is None:  # the user has removed it
            return
        for model in self.suited(self.of_clips):
            arrays = model.fit(clip, self.settings)
            self.add_entry(model, key, arrays)
            for column, value in model.listed(arrays).items():
                row[column] = value
        result.batch.clips.append(row)
        if self.context.spill and result.batch.nbytes > SPILL_BYTES:
            admit(self.context.spill, self.context.manifest, result.features)
            self.context.spill.commit(result.batch)
            result.batch = Transaction()

    def stored_row(self, clip: Clip, key: int) -> np.ndarray | None:
        if (row := self.awaited.pop(key, None)) is None:
            return None
        if abs(row["start"] - clip.start) > 1e-3 or row["frames"] != len(clip.frames):
            raise _ClipsChanged
        return np.array(row)

    def add_entry(self, model: Model, key: int, arrays: Arrays) -> None:
        ragged = frozenset(field.name for field in model.arrays if field.ragged)
        entry = ModelEntry(model.scope, key, model.version, model.checked(arrays), ragged)
        self.result.batch.entries.append(entry)


def _models_reading(models: list[M], *inputs: Input) -> list[M]:
    """The models that read any of these inputs."""
    return [model for model in models if model.reads.intersection(inputs)]


def _catalog_row(clip: Clip, settings: FitSettings, fit: int, key: int) -> np.ndarray:
    digest = hashlib.sha256(np.ascontiguousarray(clip.frames).data)
    if clip.longer:
        digest.update(np.ascontiguousarray(clip.longer.frames).data)
    digest.update(clip.follows.tobytes())
    digest.update(f"{settings.order} {settings.center} {round(clip.rate)}".encode())
    facts = {
        "id": key,
        "fit": fit,
        "digest": int.from_bytes(digest.digest()[:7]),
        "start": clip.start,
        "end": clip.end,
        "rate": clip.rate,
        "frames": len(clip.frames),
        "width": clip.resolution[0],
        "height": clip.resolution[1],
        "whole": clip.whole,
        "reader": clip.reader,
        "sampled": clip.sampled,
    }
    return np.array(tuple(facts.get(name, UNLISTED) for name in CLIP.names or ()), CLIP)
