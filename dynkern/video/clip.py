"""What reading a file yields."""

from dataclasses import dataclass, field

import numpy as np

PREVIEW_FRAMES = 12
SMALL_SIZE = (64, 48)  # width and height of the grey frames that the models of a whole file see


@dataclass(frozen=True)
class Clip:
    """Some frames of one file, ready to be modelled."""

    frames: np.ndarray  # (T, height, width) float32 grey in 0..1, or (T, d) feature vectors
    times: np.ndarray  # (T,) seconds from the start of the file, increasing
    follows: np.ndarray  # (T,) bool: is this frame one step after the one before? False at 0
    start: float  # seconds
    end: float  # seconds, past the last frame
    rate: float  # frames a second, after thinning
    whole: bool  # the clip stands for the whole file, so its name has no span
    sampled: bool  # it was too long, so `frames` holds only runs spread over it
    resolution: tuple[int, int]  # width and height of the source, upright and without bars
    reader: str  # "opencv", "pyav", "images" or "npy"
    thumbnail: bytes  # one JPEG; empty for feature vectors
    preview: bytes  # one image of PREVIEW_FRAMES frames side by side; empty for feature vectors
    longer: "Clip | None" = None  # of sampled feature vectors: the same, in far longer runs
    # These two are there only if a model reads them.
    colours: np.ndarray | None = None  # (T, height, width, 3) uint8 BGR
    sound: list[np.ndarray] = field(default_factory=list)  # for each run: mono float32 at 8 kHz


@dataclass(frozen=True)
class Container:
    """What a file says of its video."""

    codec: str = ""  # FFmpeg's name for it; empty for arrays and numbered pictures
    bit_depth: int = 8
    colour: bool = True  # measured: some frame shows colour
    hdr: bool = False  # PQ or HLG
    bit_rate: float = 0.0  # of the video alone, in bits a second; 0 if there is no codec
    sound: bool = False


@dataclass(frozen=True)
class Recording:
    """All that was decoded of a source, before any skipping or thinning."""

    start: float  # seconds
    end: float  # seconds, past the last frame
    frames: int
    rate: float  # frames a second
    resolution: tuple[int, int]  # width and height, upright and without bars; (0, 0) for vectors
    pixel_aspect: float  # the width of an upright pixel over its height
    damaged: bool
    container: Container
    path: str | None = None  # the source's; None for an array in memory
