"""New video, played from a clip's model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.files import PathLike, whole_file
from dynkern.basics.limits import MAX_CLIP_VALUES, check_whole
from dynkern.basics.wording import Option
from dynkern.io.outputs import output_path
from dynkern.linalg.symmetric import root

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

VIDEO_SUFFIXES = (".mp4", ".webm", ".avi", ".gif")
HEADROOM = 1.25  # how far a state may go, against the farthest that it went in the clip


def synth(
    self: "Collection",
    clip: PathLike | int,
    *,
    output: PathLike | None = None,
    frames: int = 120,
    seed: int = 0,
    scale: int = 1,
) -> np.ndarray:
    """New frames (T, height, width), or feature vectors (T, d), played from a clip's model.

    Args:
        clip: Its name, or its place in `names`.
        output: A .mp4, .webm, .avi, .gif or .npy file.
        frames: How many.
        seed: Of the noise that drives the model.
        scale: Enlarge the video so many times.
    """
    clips = self._clips
    features, (width, height) = clips.manifest.features, clips.manifest.settings.size
    suffixes = (".npy",) if features else (*VIDEO_SUFFIXES, ".npy")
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
        with whole_file(path) as temporary, temporary.open("wb") as file:
            np.save(file, played)
    elif path:
        import cv2

        from dynkern.video.writing import write_video

        large = (
            cv2.resize(f, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC) for f in played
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
