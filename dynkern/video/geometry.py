"""Parts, sizes and orientations of pictures. Importing this loads no decoder."""

from typing import NamedTuple

import numpy as np

Size = tuple[int, int]  # width and height, in pixels
Box = tuple[slice, slice]  # the rows and the columns of part of a picture
EVERYTHING: Box = (slice(None), slice(None))


class Orientation(NamedTuple):
    """A picture is first mirrored, and then turned."""

    mirrored: bool = False  # left to right
    turn: int = 0  # clockwise, in degrees

    def apply(self, pictures: np.ndarray) -> np.ndarray:
        """A view of grey pictures (..., height, width)."""
        mirrored = pictures[..., ::-1] if self.mirrored else pictures
        return np.rot90(mirrored, self.turn // 90, (-1, -2)) if self.turn else mirrored

    @property
    def inverse(self) -> "Orientation":
        return self if self.mirrored else Orientation(False, -self.turn % 360)


UPRIGHT = Orientation()
ORIENTATIONS = [Orientation(side, turn) for turn in (0, 90, 180, 270) for side in (False, True)]


def fitted(width: float, height: float, side: float) -> Size:
    """The size of the same shape that has no side longer than `side`."""
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
