"""Edited copies and excerpts of videos, encoded with PyAV, for the benchmarks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

SECONDS = 5
SIZE = 320, 240


@dataclass(frozen=True)
class Video:
    frames: np.ndarray  # (T, 240, 320, 3) BGR
    rate: float
    quality: int = 23  # H.264's constant rate factor

    @classmethod
    def read(cls, path: Path) -> "Video":
        with av.open(str(path)) as file:
            stream = file.streams.video[0]
            pictures = (frame.to_ndarray(format="bgr24") for frame in file.decode(stream))
            frames = [cv2.resize(p, SIZE, interpolation=cv2.INTER_AREA) for p in pictures]
            return cls(np.stack(frames), float(stream.guessed_rate or 25))

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(str(path), "w") as file:
            options = {"crf": str(self.quality), "preset": "veryfast", "threads": "1"}
            stream = file.add_stream(
                "libx264", Fraction(self.rate).limit_denominator(1001), options
            )
            stream.height, stream.width = self.frames.shape[1:3]
            for frame in self.frames:
                file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), format="bgr24")))
            file.mux(stream.encode())

    @property
    def seconds(self) -> float:
        return len(self.frames) / self.rate

    def part(self, start: float, seconds: float = SECONDS) -> "Video":
        first = round(start * self.rate)
        return Video(self.frames[first : first + round(seconds * self.rate)], self.rate)

    def each(self, change: Callable[[np.ndarray], np.ndarray], quality: int = 23) -> "Video":
        return Video(np.stack([change(frame) for frame in self.frames]), self.rate, quality)

    def at(self, rate: float) -> "Video":
        shown = np.arange(0.5, self.seconds * rate) * self.rate / rate
        return Video(self.frames[shown.astype(int).clip(max=len(self.frames) - 1)], rate)

    def crop(self, left: int, top: int, width: int, height: int) -> "Video":
        return self.each(lambda f: cv2.resize(f[top : top + height, left : left + width], SIZE))


def _logo(frame: np.ndarray) -> np.ndarray:
    return cv2.rectangle(frame.copy(), (10, 10), (90, 50), (255, 255, 255), -1)


def _framed(frame: np.ndarray) -> np.ndarray:
    """Shrunk onto a blurred copy of itself, which no cropping of black bars undoes."""
    backdrop = cv2.blur(frame, (41, 41))
    backdrop[24:216, 32:288] = cv2.resize(frame, (256, 192), interpolation=cv2.INTER_AREA)
    return backdrop


def _subtitled(video: Video) -> Video:
    frames = video.frames.copy()
    for number, frame in enumerate(frames):
        words = ("So it begins", "and then, at last,", "it ends.")[int(number / video.rate) % 3]
        cv2.putText(frame, words, (40, 220), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)
    return Video(frames, video.rate)


def _rotated(frame: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(frame, cv2.getRotationMatrix2D((160, 120), 3, 1.08), SIZE)


def shaken(video: Video, random: np.random.Generator, pixels: float = 3) -> Video:
    """As if the camera were held by hand: it wanders by about `pixels` of 320."""
    frames, shift = [], random.normal(0, pixels, 2)
    for frame in video.frames:
        shift = 0.7 * shift + random.normal(0, 0.7 * pixels, 2)
        move = np.column_stack([np.eye(2), shift])
        frames.append(cv2.warpAffine(frame, move, SIZE, borderMode=cv2.BORDER_REFLECT))
    return Video(np.stack(frames), video.rate)


COMMON: dict[str, Callable[[Video], Video]] = {
    "small": lambda v: v.each(lambda f: cv2.resize(f, (160, 120), interpolation=3), quality=34),
    "trimmed": lambda v: v.part(1.5),
    "mirrored": lambda v: v.each(np.fliplr),
    "letterboxed": lambda v: v.each(lambda f: np.pad(f, ((40, 40), (0, 0), (0, 0)))),
    "cropped": lambda v: v.crop(30, 10, 272, 204),
    "graded": lambda v: v.each(lambda f: (1.25 * f - 6).clip(0, 255).astype(np.uint8)),
    "logo": lambda v: v.each(_logo),
    "15fps": lambda v: v.at(15),
}
HARDER: dict[str, Callable[[Video], Video]] = {
    "square": lambda v: v.crop(40, 0, 240, 240),
    "zoomed": lambda v: v.crop(60, 50, 224, 168),
    "framed": lambda v: v.each(_framed),
    "gamma": lambda v: v.each(lambda f: (255 * (f / 255) ** 0.6).astype(np.uint8)),
    "subtitled": _subtitled,
    "rotated": lambda v: v.each(_rotated),
    "faster": lambda v: Video(v.frames, v.rate * 25 / 24),
    "combined": lambda v: v.part(0.8).at(12).crop(8, 20, 280, 210).each(np.fliplr).each(_logo, 30),
}


def originals(video: Video) -> Iterator[Video]:
    """Up to four parts of five seconds, spread evenly."""
    count = max(1, min(4, int(video.seconds // (2 * SECONDS))))
    for number in range(count):
        yield video.part(max(0, (number + 0.5) * video.seconds / count - SECONDS / 2))
