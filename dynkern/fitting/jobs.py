"""A job is one source and the models to fit to it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.wording import Option
from dynkern.models.base import Model
from dynkern.models.table import MODELS, named, owner
from dynkern.store.clips import Clips
from dynkern.video.source import Source

Models = tuple[type[Model], ...]


@dataclass(frozen=True)
class Stored:
    """What a store has of a file that lacks some models."""

    rows: np.ndarray  # of the catalog
    models: Models  # that it has, in case it must be fitted afresh


@dataclass(frozen=True)
class Job:
    source: Source
    models: Models  # those that do not suit the file are passed over
    stored: Stored | None = None
    span: tuple[float, float] | None = None  # seconds, to fit part of the file

    @property
    def path(self) -> str:
        """What it is stored under. Parts of one file must not replace each other."""
        return self.source.path + ("#t={},{}".format(*self.span) if self.span else "")


def chosen_models(names: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """From a list, or from text such as "blend,pixels". The word `all` stands for every model."""
    if names is None:
        return None
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    words = [str(word).lower() for word in listed]
    if not words:
        raise UsageError(Option("models"), f" is empty. Choose from {', '.join(MODELS)}.")
    return tuple(model.name for model in named(MODELS if "all" in words else words))


def usual_models(clips: Clips) -> tuple[str, ...] | None:
    """What new files get: every model or, in a store that began with a few, those that it has."""
    if clips.manifest.models is None:
        return None
    arrays = clips.models.array_names() + clips.sources.models.array_names()
    held = {model.name for name in arrays if (model := owner(name))} | {*clips.manifest.models}
    return tuple(name for name in MODELS if name in held)


def new_jobs(sources: Iterable[Source], models: Iterable[str] | None) -> list[Job]:
    wanted = tuple(named(MODELS if models is None else models))
    return [Job(source, wanted) for source in sources]
