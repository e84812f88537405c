"""A small fixed camera on a one-way street, as grey frames."""

from functools import cache

import cv2
import numpy as np

from dynkern import events

WIDTH, HEIGHT, RATE = 96, 60, 10
LANE = 30  # pixels from the top


def texture(seed, width, height, grain=4):
    coarse = np.random.default_rng(seed).uniform(40, 210, (height // grain, width // grain))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def empty(seconds=40, seed=0):
    ground = 60 + 0.4 * texture(seed, WIDTH, HEIGHT) + 0.3 * texture(seed, WIDTH, HEIGHT, 12)
    noise = np.random.default_rng(1).normal(0, 1, (round(seconds * RATE), HEIGHT, WIDTH))
    return ground + noise


def cross(frames, at, speed=1.6, thing=None, middle=LANE):
    """Something enters at second `at`, from the left, or from the right if `speed` is below 0."""
    thing = texture(5, 12, 8) if thing is None else thing
    height, width = thing.shape
    for number in range(max(round(at * RATE), 0), len(frames)):
        left = (-width if speed > 0 else WIDTH) + speed * (number - at * RATE)
        if not -width <= left <= WIDTH:
            return
        place = np.array([[1, 0, left], [0, 1, middle - height / 2]])
        cover, layer = (cv2.warpAffine(a, place, (WIDTH, HEIGHT)) for a in (thing * 0 + 1, thing))
        frames[number] = frames[number] * (1 - cover) + layer


def street(seconds=40, seed=0, clear=(0, 0)):
    """A car every two seconds or so, but none that enters between the seconds of `clear`."""
    return _street(seconds, seed, clear).copy()


@cache
def _street(seconds, seed, clear):
    frames, random = empty(seconds, seed), np.random.default_rng(2)
    for number, at in enumerate(np.arange(-6, seconds, 2.1)):
        if not clear[0] <= at < clear[1]:
            cross(frames, at, random.uniform(1.5, 1.7), texture(number % 3, 12, 8))
    return frames


def wrong_way(seconds=40):
    """One car drives against the rest, from second 20 to about 27."""
    frames = street(seconds, clear=(14, 26))
    cross(frames, 20, -1.6, texture(1, 12, 8))
    return frames


def grey(frames):
    return frames.clip(0, 255).astype(np.uint8)


def found_in(frames, **options):
    return events(grey(frames), fps=RATE, jobs=1, **options)
