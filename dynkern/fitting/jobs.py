"""Jobs: each is one source and the models to fit to it, which are those that it lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.wording import Call, Message, Option
from dynkern.models.base import Model
from dynkern.models.table import MODELS, fittable, named, owner
from dynkern.store.clips import Clips
from dynkern.video.ranges import Span
from dynkern.video.source import Source

ModelTypes = tuple[type[Model], ...]


@dataclass(frozen=True)
class StoredFit:
    """What a store has of a file that lacks some models."""

    rows: np.ndarray  # of the catalog
    models: ModelTypes  # that it has, in case it must be fitted afresh


@dataclass(frozen=True)
class Job:
    source: Source
    models: ModelTypes  # those that do not suit the file, or that read nothing, are passed over
    stored: StoredFit | None = None
    span: Span | None = None  # to fit part of the file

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
        raise UsageError(Option("models"), f" is empty. Choose from {', '.join(fittable())}.")
    return tuple(model.name for model in named(fittable() if "all" in words else words))


def default_models() -> list[str]:
    return [name for name in fittable() if MODELS[name].by_default]


def usual_models(clips: Clips, first: Iterable[str] | None) -> list[str]:
    """The models `first`, or else those fitted by default, and any others that the store has."""
    arrays = clips.models.array_names() + clips.sources.models.array_names()
    held = {model.name for name in arrays if (model := owner(name))}
    return [name for name in fittable() if name in held.union(first or default_models())]


def new_jobs(sources: Iterable[Source], models: Iterable[str] | None) -> list[Job]:
    wanted = tuple(named(default_models() if models is None else models))
    return [Job(source, wanted) for source in sources]


class MissingModels:
    """Which stored files lack which of some models, or have them outdated."""

    def __init__(self, clips: Clips, models: Iterable[str]) -> None:
        self.clips, features = clips, bool(clips.manifest.features)
        self.wanted = [m for m in named(models) if m.reads and m.suits(features)]
        self.has = {model: self._has(model) for model in MODELS.values()}
        self._numbers = {path: file for file, path in enumerate(clips.sources.paths)}

    def _has(self, model: type[Model]) -> np.ndarray:
        sources = self.clips.sources
        if model.scope == "file":
            return sources.models.has(model.names())
        lacking = sources.of_clips[~self.clips.models.has(model.names())]
        return np.bincount(lacking, minlength=len(sources)) == 0

    def files(self) -> list[int]:
        complete = np.ones(len(self.clips.sources), bool)
        for model in self.wanted:
            complete &= self.has[model]
        return np.flatnonzero(~complete).tolist()

    def completing(self, sources: Sequence[Source]) -> list[Job]:
        """A job for each of these stored files that lacks a model."""
        lacking = {self.clips.sources.path(file) for file in self.files()}
        return [self._completing(source) for source in sources if source.path in lacking]

    def afresh(self, source: Source) -> Job:
        """A job that fits a file from scratch. A stored file also gets the models that it had."""
        return Job(source, tuple(dict.fromkeys([*self.wanted, *self._held(source)])))

    def _completing(self, source: Source) -> Job:
        stored, file, held = self.clips.sources, self._numbers[source.path], self._held(source)
        if source.fingerprint != stored.fingerprint(file):
            return self.afresh(source)
        lacking = tuple(model for model in self.wanted if model not in held)
        return Job(source, lacking, StoredFit(self.clips.table[stored.clips_of(file)], held))

    def _held(self, source: Source) -> ModelTypes:
        file = self._numbers.get(source.path)
        return tuple(model for model, has in self.has.items() if file is not None and has[file])

    def reachable(self) -> tuple[list[Source], list[tuple[str, str]]]:
        """The files that lack something, as they are on disk now; and those that are not there."""
        found, problems, stored = [], list[tuple[str, str]](), self.clips.sources
        for file in self.files():
            try:
                found.append(Source.at(stored.path(file), stored.record(file).name))
            except OSError as error:
                cause = f"is out of reach ({error.strerror}). Bring it back, or follow it with "
                problems.append((stored.name(file), Message(cause, Call("relocate"), ".")))
        return found, problems
