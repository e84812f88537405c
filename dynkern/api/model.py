"""One clip's linear dynamical system: as matrices, and played as new video."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.basics.arrays import Arrays
from dynkern.basics.files import PathLike, open_whole
from dynkern.basics.limits import MAX_CLIP_VALUES, check_choice, check_whole
from dynkern.basics.wording import Option
from dynkern.io.outputs import output_path
from dynkern.linalg.spectra import root

WRITTEN_SUFFIXES = (".mp4", ".webm", ".avi", ".gif")
HEADROOM = 1.25  # A state may go this many times as far as it ever went in the clip.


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


class ModelMixin(CollectionBase):
    def model(self, clip: PathLike | int, *, view: str = "pixels") -> FittedSystem:
        """A clip's model, with `A`, `C`, `Q`, `r`, `x0`, `P`, `mean`, `states`, `rate` and `poles`.

        Args:
            clip: The clip's name, or its index in `names`.
            view: "pixels" for the model of whole frames or feature vectors, or "patches".
        """
        clips = self._clips
        views = ("pixels",) if clips.manifest.features else ("pixels", "patches")
        check_choice(Option("view"), view, views)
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

    def synth(
        self,
        clip: PathLike | int,
        *,
        output: PathLike | None = None,
        frames: int = 120,
        seed: int = 0,
        scale: int = 1,
    ) -> np.ndarray:
        """New frames (T, height, width), or feature vectors (T, d), played from a clip's model.

        Args:
            clip: The clip's name, or its index in `names`.
            output: A .mp4, .webm, .avi, .gif or .npy file.
            frames: The number of frames to make.
            seed: The seed of the noise that drives the model.
            scale: Enlarge the video by this factor.
        """
        clips = self._clips
        features, (width, height) = clips.manifest.features, clips.manifest.settings.size
        suffixes = (".npy",) if features else (*WRITTEN_SUFFIXES, ".npy")
        check_whole(Option("frames"), frames, 1, MAX_CLIP_VALUES // (features or width * height))
        check_whole(Option("scale"), scale, 1, max(1, 4096 // max(width, height)))
        check_whole(Option("seed"), seed, 0, 2**63 - 1)
        found = clips.find_one(clip)
        path = output_path(output, suffixes, clips) if output else None

        parts = ("A", "C", "x0", "Q", "mean", "states")
        model = clips.load_one(found, [f"pixels/{part}" for part in parts])
        played = np.stack(list(_play(model, frames, np.random.default_rng(seed))))
        played = played if features else played.reshape(frames, height, width)
        if path and path.suffix.lower() == ".npy":
            with open_whole(path) as file:
                np.save(file, played)
        elif path:
            import cv2

            from dynkern.video.writing import write_video

            large = (
                cv2.resize(f, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
                for f in played
            )
            pictures = ((frame.clip(0, 1) * 255).round().astype(np.uint8) for frame in large)
            write_video(path, pictures, float(clips.table["rate"][found]))
        return played


def _play(model: Arrays, frames: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    x, spread = model["pixels/x0"], root(model["pixels/Q"])
    reach = HEADROOM * np.abs(model["pixels/states"]).max(axis=0) + 1e-12
    for _ in range(frames):
        yield model["pixels/mean"] + model["pixels/C"] @ x.astype(np.float32)
        x = model["pixels/A"] @ x + spread @ random.standard_normal(len(x))
        # A pole near 1 lets noise pile up far beyond the clip's range, and burn the picture out.
        x /= max(1, (np.abs(x) / reach).max())
