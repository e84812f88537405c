"""A fixed camera above a one-way road, with a tree in the wind, a clock and fading light."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from samples.motions import clouds

WIDTH, HEIGHT, RATE, SECONDS = 384, 216, 15, 120
KERBS, LANES = (84, 156), (103, 137)  # pixels from the top
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
PAINTS = [(200, 56, 48), (226, 228, 230), (52, 104, 190), (232, 184, 58), (168, 176, 184)]


@dataclass(frozen=True)
class Mover:
    sprite: np.ndarray  # RGBA
    enters: float  # seconds
    start: tuple[float, float]  # its centre, in pixels
    velocity: tuple[float, float]  # pixels a second

    def draw(self, picture: np.ndarray, time: float) -> None:
        x, y = np.add(self.start, np.multiply(self.velocity, time - self.enters))
        if not (-40 < x < WIDTH + 40 and -40 < y < HEIGHT + 40):
            return
        height, width = self.sprite.shape[:2]
        shift = np.array([[1, 0, x - width / 2], [0, 1, y - height / 2]])
        layer = cv2.warpAffine(self.sprite, shift, (WIDTH, HEIGHT))
        picture *= 1 - layer[..., 3:] / 255
        picture += layer[..., :3]


def road() -> Iterator[np.ndarray]:
    random = np.random.default_rng(7)
    ground, leaves, movers = scenery(random), clouds(random), traffic(random)
    for time in np.arange(SECONDS * RATE) / RATE:
        picture = ground.copy()
        for mover in movers:
            mover.draw(picture, time)
        draw_tree(picture, leaves(*swayed(time)))
        picture = (picture * (1 - 0.2 * time / SECONDS)).clip(0, 255).astype(np.uint8)
        clock = f"17:{42 + int(time) // 60}:{int(time) % 60:02}"
        cv2.putText(picture, clock, (8, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1)
        yield picture


def traffic(random: np.random.Generator) -> list[Mover]:
    """The usual cars, and three unusual movers, for which their lanes are left clear."""
    near, far = LANES[1], LANES[0]
    movers = [
        Mover(car(PAINTS[0])[:, ::-1].copy(), 28, (WIDTH + 20, near), (-62, 0)),
        Mover(ball(), 64, (90, -10), (22, 48)),
        Mover(car(PAINTS[3]), 96, (-20, far), (170, 0)),
    ]
    clear = {near: [(21, 35), (63.5, 66)], far: [(63, 65.5), (91, 97)]}
    for lane, speed in [(near, 56), (far, 66)]:
        for time in np.cumsum(random.uniform(1.6, 5, 60)) - 8:
            if not any(start < time < end for start, end in clear[lane]):
                sprite = car(PAINTS[random.integers(len(PAINTS))], random.integers(32, 41))
                start = (-20, lane + random.uniform(-3, 3))
                movers.append(Mover(sprite, time, start, (speed + random.uniform(-4, 4), 0)))
    return movers


def car(paint: tuple[int, int, int], length: int = 36) -> np.ndarray:
    """Seen from above, facing right. It is drawn four times too large, for smooth edges."""
    sprite, right = np.zeros((80, 4 * length, 4), np.uint8), 4 * int(length)
    cv2.rectangle(sprite, (18, 18), (right - 18, 61), (*paint, 255), -1)
    cv2.rectangle(sprite, (18, 18), (right - 18, 61), (*paint, 255), 28)
    for left, width in [(20, 16), (right - 58, 24)]:
        cv2.rectangle(sprite, (left, 14), (left + width, 65), (30, 40, 52, 255), -1)
    return cv2.resize(sprite, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)


def ball() -> np.ndarray:
    sprite = np.zeros((80, 80, 4), np.uint8)
    for sector in range(6):
        colour = [(245, 245, 240, 255), (225, 70, 40, 255)][sector % 2]
        cv2.ellipse(sprite, (40, 40), (36, 36), 0, 60 * sector, 60 * sector + 60, colour, -1)
    return cv2.resize(sprite, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)


def scenery(random: np.random.Generator) -> np.ndarray:
    grain = clouds(random)(X / 70, Y / 70)[..., None]
    picture = np.float32([92, 130, 74]) + 7 * grain
    top, bottom = KERBS
    picture[top - 9 : bottom + 9] = 170 + 3 * grain[top - 9 : bottom + 9]
    picture[top:bottom] = np.float32([80, 82, 88]) + 2.5 * grain[top:bottom]
    for left in range(6, WIDTH, 40):
        picture[119:121, left : left + 20] = 225
    for lane in LANES:
        cv2.arrowedLine(picture, (40, lane), (72, lane), (215, 215, 215), 2, tipLength=0.3)
    for left, top, width in [(116, 22, 64), (200, 30, 50), (26, 178, 76), (236, 180, 60)]:
        picture[top + 4 : top + 36, left + 4 : left + width + 4] *= 0.7
        picture[top : top + 16, left : left + width] = (176, 104, 80)
        picture[top + 16 : top + 32, left : left + width] = (146, 84, 66)
    return picture


def swayed(time: float) -> tuple[np.ndarray, np.ndarray]:
    """Where in the pattern of leaves each pixel lies at this time."""
    gust = 1.6 + 0.6 * np.sin(0.37 * time)
    x, y = X + gust * np.sin(3.1 * time + Y / 13), Y + 0.5 * gust * np.sin(2.3 * time + X / 11)
    return x / 90, y / 90


def draw_tree(picture: np.ndarray, leaves: np.ndarray) -> None:
    cover = np.clip((33 + 3 * leaves - np.hypot(X - 326, Y - 38)) / 2, 0, 1)[..., None]
    picture += cover * (np.float32([44, 88, 46]) * (1 + 0.25 * leaves[..., None]) - picture)
