"""The pixel model: the paper's ARMA model of whole frames, or of feature vectors."""

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.arma import Arma, fit_arma
from dynkern.models.base import ClipModel, Field
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings


def arma_fields(view: str) -> tuple[Field, ...]:
    """How a store keeps an ARMA model, of the pixels or of the patches."""
    types = {"C": np.float32, "mean": np.float32, "order": np.int32}
    parts = ("A", "C", "x0", "Q", "P", "r", "mean", "order")
    return tuple(Field(f"{view}/{part}", types.get(part, np.float64)) for part in parts)


def arma_arrays(model: Arma, view: str, order: int) -> Arrays:
    """The model under the names of `view`, padded with zeros to `order` states."""
    arrays: Arrays = {
        "A": model.A,
        "C": model.C.astype(np.float32),
        "x0": model.x0,
        "Q": model.Q,
        "P": model.P,
        "r": np.float64(model.r),
        "mean": model.mean.astype(np.float32),
        "order": np.int32(model.order),
    }
    if model.order < order:
        pad = (0, order - model.order)
        arrays |= {name: np.pad(arrays[name], pad) for name in ("A", "x0", "Q", "P")}
        arrays["C"] = np.pad(arrays["C"], ((0, 0), pad))
    return {f"{view}/{name}": array for name, array in arrays.items()}


class Pixels(ClipModel):
    name, version = "pixels", 1
    arrays = (
        *arma_fields("pixels"),
        Field("pixels/states", np.float32, ragged=True),
        Field("pixels/follows", np.uint8, ragged=True),
        Field("pixels/times", np.float64, ragged=True),
    )

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        order, delays = settings.order, settings.delays and clip.frames.ndim == 2
        # Delays need long runs. Any other model is of the frames themselves.
        rows = (clip.longer or clip) if delays and clip.frames.shape[1] < order else clip
        Y, kept = rows.frames.reshape(len(rows.frames), -1), len(clip.frames)
        arma, states = fit_arma(
            Y, rows.follows, order, settings.center, stabilize=settings.stabilize, delays=delays
        )
        states = np.pad(states[:kept], ((0, 0), (0, order - arma.order)))
        return arma_arrays(arma, "pixels", order) | {
            "pixels/states": states.astype(np.float32),
            "pixels/follows": rows.follows[:kept].astype(np.uint8),
            "pixels/times": rows.times[:kept],
        }

    @classmethod
    def listed(cls, arrays: Arrays) -> dict[str, float]:
        """`explained` is the share of the frames' variation that the states hold."""
        order, C = int(arrays["pixels/order"]), arrays["pixels/C"]
        held, lost = np.vdot(C.T @ C, arrays["pixels/P"]), arrays["pixels/r"] * len(C)
        return {"order": order, "explained": float(held / (held + lost)) if order else 1.0}

    @classmethod
    def mirror(cls, name: str, stack: np.ndarray, settings: FitSettings) -> np.ndarray:
        if name not in ("pixels/C", "pixels/mean"):
            return stack
        width, height = settings.size
        return stack[:, np.arange(height * width).reshape(height, width)[:, ::-1].ravel()]
