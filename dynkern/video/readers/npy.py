"""Arrays of frames or of feature vectors, in a NumPy file or in memory."""

from collections.abc import Callable, Iterator
from functools import partial
from tokenize import TokenError

import numpy as np

from dynkern.basics import limits
from dynkern.basics.errors import InputError
from dynkern.video.frames import Frame
from dynkern.video.readers.base import Frames, Reader, check_size

CHUNK_BYTES = 2**22  # mapped at a time
LARGEST_VALUE = 1e15  # squares of sums of such values still fit in float32
SHAPES = "Save frames as (T, H, W) or (T, H, W, 1, 3 or 4), or feature vectors as (T, d)."


class NpyReader(Reader):
    name = "npy"

    def __init__(self, origin: str | np.ndarray, rate: float, beat: Callable[[], None]) -> None:
        self.origin, self.rate = origin, rate
        array = self._map()
        _check_layout(array)
        self.features, self.length = array.ndim == 2, len(array)
        self.black, self.white = 0.0, 1.0
        if array.dtype != np.uint8:
            low, high = self._extent(beat)
            if not self.features:
                self.black, self.white = _scale(array.dtype, low, high)

    def decode(self, jump: float = 0, colour: bool = True, luma: bool = False) -> Frames:
        second = max(1, int(jump * self.rate))
        for start, stop in ((0, 1), (second, self.length)):
            rows = (row for chunk in self._chunks(start, stop) for row in chunk)
            for index, row in enumerate(rows, start):
                yield Frame(index / self.rate, partial(self._convert, row))

    def _convert(self, row: np.ndarray) -> np.ndarray:
        if self.features:
            return np.array(row, dtype=np.float32)
        if row.ndim == 3:
            row = row[..., 0] if row.shape[2] == 1 else row[..., ::-1]
        if row.dtype != np.uint8:
            row = ((row.astype(float) - self.black) / (self.white - self.black)).astype(np.float32)
        return np.ascontiguousarray(row)

    def _map(self) -> np.ndarray:
        try:
            origin = self.origin
            array = np.lib.format.open_memmap(origin, "r") if isinstance(origin, str) else origin
        except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
            raise InputError(
                "is cut short, damaged or holds Python objects. Save it again as an array of "
                "numbers, with numpy.save."
            ) from error
        return np.asarray(array[:, None] if array.ndim == 1 else array)

    def _chunks(self, start: int, stop: int) -> Iterator[np.ndarray]:
        """The array without alpha, mapped afresh for each piece so that pages read are let go."""
        array = self._map()
        rows = max(1, CHUNK_BYTES // array[0].nbytes)
        for first in range(start, stop, rows):
            chunk = self._map()[first : min(first + rows, stop)]
            yield chunk[..., :3] if chunk.ndim == 4 else chunk

    def _extent(self, beat: Callable[[], None]) -> tuple[float, float]:
        low, high, passed = np.inf, -np.inf, 0
        for chunk in self._chunks(0, self.length):
            beat()
            finite = np.isfinite(chunk).reshape(len(chunk), -1).all(axis=1)
            if not finite.all():
                raise InputError(
                    f"holds NaN or infinity, first at index {passed + finite.argmin()}. "
                    "Replace those values, or remove those rows."
                )
            low, high = min(low, float(chunk.min())), max(high, float(chunk.max()))
            passed += len(chunk)
        if max(-low, high) > LARGEST_VALUE:
            raise InputError(f"holds values beyond ±{LARGEST_VALUE:g}. Scale them down.")
        return low, high


def _check_layout(array: np.ndarray) -> None:
    shape = array.shape
    if array.dtype.kind not in "biuf":
        raise InputError(f"holds values of type {array.dtype}. Save integers or real numbers.")
    vectors = len(shape) == 2 and shape[1] > 0
    # A side of 4 or less is an axis of channels in the wrong place.
    frames = len(shape) > 2 and shape[3:] in ((), (1,), (3,), (4,)) and min(shape[1:3]) > 4
    if not (vectors or frames) or shape[0] < 2:
        raise InputError(f"has the shape {shape}. {SHAPES} T must be at least 2.")
    if frames:
        check_size(shape[2], shape[1])
    elif shape[1] > limits.MAX_FEATURES:
        raise InputError(
            f"has {shape[1]:,} features, more than {limits.MAX_FEATURES:,}. "
            "Reduce them, or save frames as (T, H, W)."
        )


def _scale(dtype: np.dtype, low: float, high: float) -> tuple[float, float]:
    """Black and white: the first usual scale that holds the values, or else their own range."""
    whites = {"b": [1], "f": [1, 255]}.get(dtype.kind, [255, 1023, 4095, 16383, 65535])
    for white in whites:
        # Filters and noise take floats a little past the ends of their scale.
        slack = white / 2 if dtype.kind == "f" else 0
        if low >= -slack and high <= white + slack:
            return 0, white
    return low, high if high > low else low + 1
