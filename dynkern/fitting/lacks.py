"""The models that stored files lack, and the jobs that make up for it."""

from collections.abc import Iterable, Sequence

import numpy as np

from dynkern.basics.wording import Call, Message
from dynkern.fitting.jobs import Job, Models, Stored
from dynkern.models.base import Model
from dynkern.models.table import MODELS, named
from dynkern.store.clips import Clips
from dynkern.video.source import Source


class Lacks:
    """Which stored files lack which of some models, or have them outdated."""

    def __init__(self, clips: Clips, models: Iterable[str] | None) -> None:
        self.clips, features = clips, bool(clips.manifest.features)
        self.wanted = [m for m in named(MODELS if models is None else models) if m.suits(features)]
        self.has = {model: self._has(model) for model in MODELS.values()}
        self._numbers = {clips.sources.path(file): file for file in range(len(clips.sources))}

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
        """For those of these stored files that lack something."""
        lacking = {self.clips.sources.path(file) for file in self.files()}
        return [self._completing(source) for source in sources if source.path in lacking]

    def afresh(self, source: Source) -> Job:
        """For a new file, or for a stored one, which must not lose the models that it has."""
        return Job(source, tuple(dict.fromkeys([*self.wanted, *self._held(source)])))

    def _completing(self, source: Source) -> Job:
        stored, file, held = self.clips.sources, self._numbers[source.path], self._held(source)
        if source.fingerprint != stored.fingerprint(file):
            return self.afresh(source)
        lacking = tuple(model for model in self.wanted if model not in held)
        return Job(source, lacking, Stored(self.clips.table[stored.clips_of(file)], held))

    def _held(self, source: Source) -> Models:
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
