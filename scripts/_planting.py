"""Changes to a fixed camera's footage that are events, and changes that must not be.

Each takes grey frames (T, H, W) at RATE, and changes a copy from frame `at` on.
"""

import cv2
import numpy as np

RATE = 10
LENGTH = 4 * RATE  # frames of a planted event


def backwards(frames: np.ndarray, at: int) -> None:
    frames[at : at + LENGTH] = frames[at : at + LENGTH][::-1]


def three_times_as_fast(frames: np.ndarray, at: int) -> None:
    frames[at : at + LENGTH] = frames[(at + 3 * np.arange(LENGTH)) % len(frames)]


def large_thing(frames: np.ndarray, at: int) -> None:
    _cross(frames[at : at + LENGTH], size=0.3)


def small_fast_thing(frames: np.ndarray, at: int) -> None:
    _cross(frames[at : at + 2 * RATE], size=0.1)


def knock(frames: np.ndarray, at: int) -> None:
    height, width = frames.shape[1:]
    shift = np.float32([[1, 0, 0.04 * width], [0, 1, 0.03 * height]])
    for frame in frames[at:]:
        frame[:] = cv2.warpAffine(frame, shift, (width, height), borderMode=cv2.BORDER_REPLICATE)


def cut(frames: np.ndarray, at: int) -> None:
    frames[at:] = frames[at:, ::-1, ::-1]


def clock(frames: np.ndarray, at: int) -> None:
    for number, frame in enumerate(frames):
        seconds = 3600 + (number - at) // RATE
        text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        place, size = (8, len(frame) - 10), len(frame) / 300
        cv2.putText(frame, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, 255, 2)


def dusk(frames: np.ndarray, at: int) -> None:
    for frame, light in zip(frames[at:], np.linspace(1, 0.4, len(frames) - at), strict=True):
        frame[:] = frame * light


def pulses(frames: np.ndarray, at: int) -> None:
    for frame in frames[at :: 2 * RATE]:
        frame[:] = cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 8])[1], 0)


def corrupt_frame(frames: np.ndarray, at: int) -> None:
    blocks = np.random.default_rng(0).integers(0, 256, (15, 20), np.uint8)
    frames[at] = cv2.resize(blocks, frames.shape[:0:-1], interpolation=cv2.INTER_NEAREST)


def _cross(frames: np.ndarray, size: float) -> None:
    """A mottled square, of this share of the height, crosses from right to left."""
    height, width = frames.shape[1:]
    side = round(size * height)
    square = cv2.resize(np.random.default_rng(0).integers(20, 235, (4, 4), np.uint8), (side, side))
    top = int(0.6 * height) - side // 2
    for frame, left in zip(
        frames, np.linspace(width - side, 0, len(frames), dtype=int), strict=True
    ):
        frame[top : top + side, left : left + side] = square


EVENTS = (backwards, three_times_as_fast, large_thing, small_fast_thing, knock, cut)
NON_EVENTS = (clock, dusk, pulses, corrupt_frame)
