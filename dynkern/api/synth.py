"""New video, played from a clip's model."""

import os
from collections.abc import Iterator

import numpy as np

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.basics.arrays import Arrays
from dynkern.basics.files import whole_file
from dynkern.basics.limits import MAX_CLIP_VALUES, check_range
from dynkern.basics.wording import Option
from dynkern.linalg.symmetric import root
from dynkern.store.store import Place

VIDEO_SUFFIXES = (".mp4", ".webm", ".avi", ".gif")
HEADROOM = 1.25  # how far a state may go, against the farthest that it went in the clip


def synth(
    clip: PathLike,
    *,
    store: Place = None,
    output: PathLike | None = None,
    frames: int = 120,
    seed: int = 0,
    scale: int = 1,
) -> np.ndarray:
    """Frames (T, height, width), or feature vectors (T, d), driven by fresh state noise.

    `output` is a .npy file or a video, which `scale` enlarges.
    """
    clips = common.read_clips(store)
    features, (width, height) = clips.manifest.features, clips.manifest.settings.size
    suffixes = (".npy",) if features else (*VIDEO_SUFFIXES, ".npy")
    path = common.output_path(output, suffixes) if output else None
    check_range(Option("frames"), frames, 1, MAX_CLIP_VALUES // (features or width * height))
    check_range(Option("scale"), scale, 1, max(1, 4096 // max(width, height)))
    check_range(Option("seed"), seed, 0, 2**63 - 1)
    found = clips.find_one(os.fspath(clip))
    common.protect_inputs(path, [clips])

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
