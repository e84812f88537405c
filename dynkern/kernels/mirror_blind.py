"""Any kernel, made blind to left and right."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, to_host
from dynkern.basics.errors import UsageError
from dynkern.basics.wording import Option
from dynkern.kernels.base import Kernel
from dynkern.models.table import mirror
from dynkern.video.settings import FitSettings


@dataclass(frozen=True, kw_only=True)
class MirrorBlind(Kernel):
    """The value of `inner` with the other clip or with its mirror image, whichever is nearer.

    Mirroring both clips changes no kernel, so the result is symmetric.
    """

    definite = False  # a choice between two kernels need not be one

    inner: Kernel
    size: tuple[int, int]  # of the frames

    def __post_init__(self) -> None:
        if weight := getattr(self.inner, "weight", None):
            mask = np.reshape(weight, self.size[::-1])
            if not np.allclose(mask, mask[:, ::-1], atol=1e-3 * mask.max()):
                raise UsageError(
                    *(Option("weight"), " tells left from right, and ", Option("mirror_blind")),
                    " must not. Give a mask that is its own mirror image.",
                )
        for fact in ("name", "dtype", "normalize"):
            object.__setattr__(self, fact, getattr(self.inner, fact))

    @property
    def models(self) -> tuple[str, ...]:
        return self.inner.models

    @property
    def needs(self) -> tuple[str, ...]:
        return self.inner.needs

    def prepare(self, models: Arrays) -> Arrays:
        plain = self.inner.prepare(models)
        mirrored = self.inner.prepare(mirror(models, FitSettings(size=self.size)))
        return (
            {f"plain/{name}": array for name, array in plain.items()}
            | {f"mirrored/{name}": array for name, array in mirrored.items()}
            | {"own": self.inner.own(plain)}
        )

    def compare(self, left: Arrays, right: Arrays) -> Array:
        plain, mirrored = (
            to_host(self.inner.compare(_side("plain/", left), _side(side, right)))
            for side in ("plain/", "mirrored/")
        )
        own = to_host(left["own"])[:, None], to_host(right["own"])
        nearer = self.distances(mirrored, *own) < self.distances(plain, *own)
        return np.where(nearer, mirrored, plain)

    def pair_bytes(self, prepared: Arrays) -> int:
        return self.inner.pair_bytes(_side("plain/", prepared)) + 6 * 8

    def own(self, prepared: Arrays) -> np.ndarray:
        return prepared["own"]

    def values(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return self.inner.values(raw, own, other)

    def distances(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return self.inner.distances(raw, own, other)


def _side(prefix: str, prepared: Arrays) -> Arrays:
    return {
        name.removeprefix(prefix): array
        for name, array in prepared.items()
        if name.startswith(prefix)
    }
