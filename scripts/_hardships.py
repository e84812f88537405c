"""Weather, insects and light, drawn over a quiet camera's footage. None of them is an event.

Each changes grey float frames (T, H, W) at RATE in place, and draws its sizes and speeds at random.
"""

from itertools import cycle

import cv2
import numpy as np
from _planting import RATE
from numpy.random import Generator


def nothing(frames: np.ndarray, random: Generator) -> None:
    pass


def rain(frames: np.ndarray, random: Generator) -> None:
    height, width = frames.shape[1:]
    drops, length, slant = (
        random.integers(30, 200),
        random.uniform(8, 40),
        random.uniform(-0.5, 0.5),
    )
    for frame, strength in zip(frames, _swell(len(frames)), strict=True):
        streaks = np.zeros((height, width), np.uint8)
        for x, y in random.integers(0, (width, height), (int(drops * strength), 2)).tolist():
            end = int(x + slant * length), int(y + length)
            cv2.line(streaks, (x, y), end, int(random.integers(15, 80)), 1, cv2.LINE_AA)
        frame += streaks


def snow(frames: np.ndarray, random: Generator) -> None:
    """The larger flakes are nearer, and so fall faster."""
    height, width = frames.shape[1:]
    count, pace, wind = random.integers(40, 200), random.uniform(1, 4), random.uniform(-1, 1)
    starts, radii = random.uniform(0, 1000, (count, 2)), random.choice([1, 1, 2, 3], count)
    for number, (frame, strength) in enumerate(zip(frames, _swell(len(frames)), strict=True)):
        places = (starts + np.outer(radii, (wind, 1)) * pace * number) % (width, height)
        flakes = np.zeros((height, width), np.float32)
        for flake in range(int(count * strength)):
            cv2.circle(flakes, places[flake].astype(int).tolist(), int(radii[flake]), 0.8, -1)
        frame += cv2.blur(flakes, (3, 3)) * (240 - frame)


def insects(frames: np.ndarray, random: Generator) -> None:
    """Every eight seconds, one flutters about close to the lens for three."""
    height, width = frames.shape[1:]
    for start in range(0, len(frames), 8 * RATE):
        place, radius = random.uniform(0.2, 0.8, 2) * (width, height), random.uniform(4, 16)
        move = np.zeros(2)
        for frame in frames[start : start + 3 * RATE]:
            move = 0.5 * move + random.normal(0, 20, 2)
            place = (place + move) % (width, height)
            frame += 0.8 * _ellipse(frame, *place, 1.5 * radius, radius, 0.6) * (245 - frame)


def beams(frames: np.ndarray, random: Generator) -> None:
    height, width = frames.shape[1:]
    frames *= 0.4
    for start in range(RATE, len(frames), 9 * RATE):
        sweep = frames[start : start + int(random.uniform(2, 6) * RATE)]
        radius, y = random.uniform(0.12, 0.35) * width, random.uniform(0.3, 0.8) * height
        gain, edge = random.uniform(0.8, 2.5), random.uniform(0.4, 0.9)
        path = np.linspace(*random.permutation([-radius, width + radius]), len(sweep))
        for frame, x in zip(sweep, path, strict=True):
            frame *= 1 + gain * _ellipse(frame, x, y, radius, 0.6 * radius, edge)


def clouds(frames: np.ndarray, random: Generator) -> None:
    height, width = frames.shape[1:]
    pace, size = random.uniform(2, 8), random.uniform(40, 90)
    sky = _mottled(random, height, int(width + pace * len(frames)), size)
    for number, frame in enumerate(frames):
        frame *= 0.75 + 0.25 * np.tanh(3 * sky[:, int(pace * number) :][:, :width])


def hard_shadow(frames: np.ndarray, random: Generator) -> None:
    height, width = frames.shape[1:]
    y, x = np.mgrid[:height, :width]
    along, depth = x + random.uniform(-1, 1) * y, random.uniform(0.3, 0.6)
    edges = np.linspace(along.min(), along.max(), len(frames))
    for frame, edge in zip(frames, edges, strict=True):
        frame *= 1 - depth * np.clip((edge - along) / 2, 0, 1)


def leaf_shadows(frames: np.ndarray, random: Generator) -> None:
    """They lie over the whole picture, and sway in gusts."""
    height, width = frames.shape[1:]
    shade = 0.8 + 0.2 * np.tanh(3 * _mottled(random, height, width, random.uniform(10, 25)))
    y, x = np.mgrid[:height, :width].astype(np.float32)
    reach, pace = random.uniform(2, 5), random.uniform(0.2, 0.7)
    for number, frame in enumerate(frames):
        sway = np.float32(reach * np.sin(number / 35) ** 2) * np.sin(pace * number + x / 40)
        frame *= cv2.remap(
            shade, x + sway, y + sway / 3, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )


def infrared(frames: np.ndarray, random: Generator) -> None:
    """The camera flashes, and then shows other tones under a lamp, with more grain."""
    height, width = frames.shape[1:]
    night = frames[random.integers(5 * RATE, 20 * RATE) :]
    tones = np.linspace(10, 190, 6) + random.uniform(-35, 35, 6)
    lamp = 0.5 + 0.6 * _ellipse(night[0], width / 2, height * 0.7, width, height, 1)
    night[:] = np.interp(night, np.linspace(0, 255, 6), tones) * lamp
    night[:RATE] *= np.linspace(2, 1, RATE)[:, None, None]
    night += 4 * random.standard_normal(night.shape, np.float32)


def grain(frames: np.ndarray, random: Generator) -> None:
    frames *= random.uniform(0.25, 0.5)
    frames += random.uniform(4, 8) * random.standard_normal(frames.shape, np.float32)


def shake(frames: np.ndarray, random: Generator) -> None:
    reach, paces = random.uniform(1, 3), random.uniform(0.6, 2, 2)
    for number, frame in enumerate(frames):
        shift = reach * max(np.sin(number / 20), 0) * np.sin(paces * number)
        move = np.column_stack([np.eye(2), shift])
        frame[:] = cv2.warpAffine(frame, move, frame.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def inset(footage: np.ndarray, frames: np.ndarray, random: Generator) -> None:
    """Real footage, such as water or flames, plays to and fro in the top left of the picture."""
    height, width = frames.shape[1] * 2 // 5, frames.shape[2] * 2 // 5
    small = [cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) for each in footage]
    for frame, picture in zip(frames, cycle(small + small[-2:0:-1])):
        frame[:height, :width] = picture


def creep(frames: np.ndarray, random: Generator) -> None:
    """This is a visitor: a dark animal that comes in from the right, and crosses half the way."""
    height, width = frames.shape[1:]
    radius, y = random.uniform(0.03, 0.05) * width, random.uniform(0.3, 0.7) * height
    for frame, x in zip(frames, np.linspace(width, width / 2, len(frames)), strict=True):
        frame -= 0.7 * _ellipse(frame, x, y, radius, 0.6 * radius, 0.3) * frame


def _swell(count: int) -> np.ndarray:
    """From 0 to 1 over three seconds, after ten that are calm."""
    return np.clip((np.arange(count) / RATE - 10) / 3, 0, 1)


def _ellipse(
    like: np.ndarray, x: float, y: float, across: float, down: float, edge: float
) -> np.ndarray:
    """1 inside and 0 outside. It fades over the outer `edge` of its radius."""
    rows, columns = np.ogrid[: like.shape[0], : like.shape[1]]
    return np.clip((1 - np.hypot((columns - x) / across, (rows - y) / down)) / edge, 0, 1)


def _mottled(random: Generator, height: int, width: int, size: float) -> np.ndarray:
    coarse = random.standard_normal((int(height / size) + 2, int(width / size) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


HARDSHIPS = (
    *(nothing, rain, snow, insects, beams, clouds),
    *(hard_shadow, leaf_shadows, infrared, grain, shake),
)
