"""Fitting one file: the task that a worker runs, here or on a cluster."""

import hashlib
import secrets
from dataclasses import dataclass, field

import numpy as np

from dynkern.basics.arrays import Arrays, nbytes
from dynkern.basics.errors import DynkernError, InputError, StoreError
from dynkern.compute.pool import watchdog
from dynkern.models.base import ClipModel
from dynkern.models.table import MODELS
from dynkern.store.records import CLIP, Batch, FittedClip, Manifest
from dynkern.store.store import Store
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

SPILL_BYTES = 4 * 2**20


@dataclass
class Fitted:
    fit: int = field(default_factory=lambda: secrets.randbits(62) + 1)
    count: int = 0
    clips: list[FittedClip] = field(default_factory=list)  # those not yet in the store
    features: int | None = None
    notices: list[str] = field(default_factory=list)


def fit_file(path: str, settings: FitSettings, patience: float, spill: Store | None) -> Fitted:
    """Fit a file's clips. Those of a long file go to `spill` as they come, to bound memory.

    Spilt clips count for nothing until the file's own record is committed.
    """
    from dynkern.video.reading import read_clips  # only workers load the decoders

    result = Fitted()
    try:
        with watchdog(patience) as beat:
            for clip in read_clips(path, settings, result.notices.append, beat):
                result.features = clip.frames.shape[1] if clip.frames.ndim == 2 else None
                result.clips.append(_fit_clip(clip, settings, result.fit, result.count))
                result.count += 1
                if spill and len(result.clips) * nbytes(result.clips[0].arrays) > SPILL_BYTES:
                    admit(spill, Manifest(settings, result.features))
                    spill.commit(Batch(clips=result.clips))
                    result.clips = []
                beat()
    except DynkernError:
        raise
    except Exception as error:  # whatever one file provokes, the job goes on
        raise InputError(
            f"could not be fitted ({type(error).__name__}: {error}). Try it re-encoded."
        ) from None
    return result


def admit(store: Store, manifest: Manifest) -> None:
    """Make sure that the store exists, and that clips of this kind belong in it."""
    actual = store.establish(manifest)
    if actual.settings != manifest.settings:
        raise StoreError(
            f"Another job has just created {store.path} with other fit settings. "
            "Give every job the same ones, or choose another --store."
        )
    check_kind(manifest, actual)


def check_kind(found: Manifest, wanted: Manifest) -> None:
    if found.features != wanted.features:
        raise InputError(
            f"holds {found.shape if found.features else 'frames'}, but the store holds "
            f"{wanted.shape}. Fit it into another --store."
        )


def _fit_clip(clip: Clip, settings: FitSettings, fit: int, number: int) -> FittedClip:
    arrays: Arrays = {}
    listed: dict[str, float] = {}
    for model in MODELS.values():
        if issubclass(model, ClipModel) and model.suits(clip.frames.ndim == 2):
            arrays |= model.checked(model().fit(clip, settings))
            listed |= model.listed(arrays)
    digest = hashlib.sha256(np.ascontiguousarray(clip.frames).data)
    digest.update(clip.follows.tobytes())
    digest.update(f"{settings.order} {settings.center} {round(clip.rate)}".encode())
    facts = listed | {
        "id": fit + number,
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
    }
    row = np.array(tuple(facts[name] for name in CLIP.names or ()), CLIP)
    return FittedClip(row, arrays)
