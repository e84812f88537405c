"""Numbered pictures as the frames of a video."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from dynkern.basics.errors import InputError
from dynkern.video.environment import SETTINGS_LOCK
from dynkern.video.formats import PICTURE_FORMATS
from dynkern.video.frames import Frame
from dynkern.video.readers.base import Frames, Reader, check_size


class ImagesReader(Reader):
    name = "images"

    def __init__(self, files: Sequence[Path], rate: float) -> None:
        self.files, self.rate, self.length = files, rate, len(files)

    def decode(self, jump: float = 0, colour: bool = True, luma: bool = False) -> Frames:
        shape = None
        for index, file in enumerate(self.files):
            if shape and index < int(jump * self.rate):
                continue
            try:
                picture = _load(file)
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                self.stumbled = True
                continue
            shape = shape or picture.shape[:2]
            if picture.shape[:2] != shape:
                raise InputError(
                    f"holds pictures of different sizes (number {index + 1} differs from the "
                    "first), which are not frames of one video. Give each video its own folder."
                )
            yield Frame(index / self.rate, picture.view)


def _load(file: Path) -> np.ndarray:
    with (
        SETTINGS_LOCK,
        warnings.catch_warnings(action="ignore"),
        Image.open(file, formats=PICTURE_FORMATS) as image,
    ):
        check_size(*image.size)
        if image.mode == "F":
            return np.nan_to_num(np.asarray(image)).clip(0, 1)
        if image.mode.startswith("I"):
            return (np.asarray(image, np.float32) / 65535).clip(0, 1)
        if image.mode in ("1", "L"):
            return np.asarray(image.convert("L"))
        pixels = image.convert("RGB").tobytes("raw", "BGR")
        return np.frombuffer(pixels, np.uint8).reshape(image.height, image.width, 3)
