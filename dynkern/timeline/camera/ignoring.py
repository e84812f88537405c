"""The parts of the frame that the user wants ignored: rectangles, and pictures used as masks."""

import os
import re
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.wording import Option
from dynkern.timeline.measure.cells import grid_shape, pooled
from dynkern.video.geometry import Size
from dynkern.video.settings import Region

IGNORE = Option("ignore")
MAX_IGNORED_SHARE = 0.02  # of a cell that is still watched
MAX_SHAPE_ERROR = 0.03  # between a mask's ratio of width to height and the frame's


class Ignored:
    """It is made from the option's value: one rectangle or mask, or several."""

    def __init__(self, given: Any = None) -> None:
        if given is None or not isinstance(given, Iterable) or isinstance(given, str):
            given = [] if given is None else [given]
        items = list(given)
        if items and all(isinstance(item, Integral) for item in items):
            items = [items]
        self.paths = [os.fspath(item) for item in items if _names_a_file(item)]
        self.rectangles = [_rectangle(item) for item in items if not _names_a_file(item)]
        self.masks = [_read_mask(path) for path in self.paths]

    def watched_cells(self, size: Size, region: Region) -> np.ndarray:
        """(rows, columns) bool: the cells of the region that hold nothing that is ignored."""
        width, height = size
        ignored = np.zeros((height, width), np.float32)
        for box in self.rectangles:
            if box.x >= width or box.y >= height:
                raise UsageError(
                    IGNORE, f" {box} lies outside the frames of {width}x{height}. Move it inside."
                )
            ignored[box.y : box.y + box.height, box.x : box.x + box.width] = 1
        for path, mask in zip(self.paths, self.masks, strict=True):
            if abs(mask.shape[1] / mask.shape[0] * height / width - 1) > MAX_SHAPE_ERROR:
                raise UsageError(
                    f"The mask {path} is {mask.shape[1]}x{mask.shape[0]}, but the frames are "
                    f"{width}x{height}. Draw it over a frame of this camera."
                )
            shares = cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
            ignored = np.maximum(ignored, shares)
        rows, columns = grid_shape(region.width, region.height)
        part = ignored[region.box(width, height)]
        squares = cv2.resize(part, (columns + 1, rows + 1), interpolation=cv2.INTER_AREA)
        if not (watched := pooled(squares) <= MAX_IGNORED_SHARE).any():
            raise UsageError(
                IGNORE, " leaves nothing to watch. Ignore less; in a mask, white is ignored."
            )
        return watched


def _names_a_file(item: object) -> bool:
    is_text = isinstance(item, str) and not re.fullmatch(r"[-\d\s.]*,[-\d\s.,]*", item)
    return is_text or isinstance(item, os.PathLike)


def _rectangle(given: Any) -> Region:
    try:
        parts = given.split(",") if isinstance(given, str) else given
        box = Region(*(int(str(part)) for part in parts))
        if min(box.x, box.y) >= 0 and min(box.width, box.height) > 0:
            return box
    except (TypeError, ValueError):
        pass
    raise UsageError(
        IGNORE,
        f" is {given!r}. Give X,Y,W,H: the left, top, width and height, in whole pixels. "
        "Or name a picture to use as a mask.",
    )


def _read_mask(path: str) -> np.ndarray:
    """What is bright is ignored. In a picture with transparent parts, what is painted is."""
    if not Path(path).is_file():
        raise UsageError(IGNORE, f" is {path!r}, which is neither X,Y,W,H nor a file. Check it.")
    try:
        with Image.open(path) as image:
            pixels = np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {path} cannot be read as a picture. Save it as PNG.") from error
    painted, brightness = pixels[..., 3] > 0, pixels[..., :3].max(axis=2)
    return brightness > brightness.max() / 2 if painted.all() else painted
