"""The pixel model: the paper's ARMA model of whole frames, or of feature vectors."""

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.arma import fit_arma
from dynkern.models.arma import arma_arrays, arma_fields
from dynkern.models.base import ClipModel, Field
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings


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
