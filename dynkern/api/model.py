"""One clip's linear dynamical system, as matrices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_choice
from dynkern.basics.wording import Option

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


@dataclass(frozen=True)
class FittedSystem:
    """y[t] = mean + C x[t] + w[t] and x[t+1] = A x[t] + v[t], with m outputs and n states."""

    A: np.ndarray  # (n, n)
    C: np.ndarray  # (m, n); a column holds a frame's pixels row by row
    Q: np.ndarray  # (n, n), the covariance of v
    r: float  # the variance of each entry of w
    x0: np.ndarray  # (n,)
    P: np.ndarray  # (n, n), the second moment of the states
    mean: np.ndarray  # (m,)
    states: np.ndarray  # (T, n)
    rate: float  # steps a second

    @property
    def order(self) -> int:
        return len(self.A)

    @property
    def poles(self) -> np.ndarray:
        return np.linalg.eigvals(self.A)


def model(self: "Collection", clip: PathLike | int, *, view: str = "pixels") -> FittedSystem:
    """A clip's model, with `A`, `C`, `Q`, `r`, `x0`, `P`, `mean`, `states`, `rate` and `poles`.

    Args:
        clip: Its name, or its place in `names`.
        view: "pixels" for the model of whole frames or feature vectors, or "patches".
    """
    clips = self._clips
    check_choice(
        Option("view"), view, ("pixels",) if clips.manifest.features else ("pixels", "patches")
    )
    row = clips.find_one(clip)
    parts = ("A", "C", "Q", "r", "x0", "P", "mean", "states", "order")
    stored = clips.load_one(row, [f"{view}/{part}" for part in parts])
    A, C, Q, r, x0, P, mean, states, n = (stored[f"{view}/{part}"] for part in parts)
    return FittedSystem(
        A=A[:n, :n],
        C=C[:, :n],
        Q=Q[:n, :n],
        r=float(r),
        x0=x0[:n],
        P=P[:n, :n],
        mean=mean,
        states=states[:, :n],
        rate=float(clips.table["rate"][row]),
    )
