"""Four kinds of motion and three palettes."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 256, 192, 25
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32) / np.float32(HEIGHT)

PALETTES = {
    "dusk": ["#140b34", "#5c1a6e", "#c43c62", "#fa9449", "#fff3c4"],
    "lagoon": ["#04182e", "#0a4a6e", "#1596a5", "#7fdcc8", "#f4fff4"],
    "amber": ["#1c0f08", "#66290f", "#c4661a", "#f5bb4a", "#fffbe6"],
}

Motion = Callable[[np.random.Generator, np.ndarray], Iterator[np.ndarray]]  # brightness in 0..1


def waves(random: np.random.Generator, times: np.ndarray) -> Iterator[np.ndarray]:
    """Swell rolling towards the eye, under a low sun."""
    horizon, sun = random.uniform(0.2, 0.26), random.uniform(0.4, 0.95)
    depth = 1 / (np.maximum(Y - horizon, 0) + 0.22)
    across = (X - 0.67) * depth
    numbers = np.geomspace(7, 60, 18)
    headings, phases = random.normal(0, 0.45, 18), random.uniform(0, 2 * np.pi, 18)
    glow = np.exp(-np.hypot(X - sun, 1.3 * (Y - horizon + 0.07)) * 3.5)
    disc = np.clip((0.045 - np.hypot(X - sun, Y - horizon + 0.08)) * 150, 0, 1)
    sky = 0.3 + 0.9 * Y + 0.4 * glow + disc
    path = np.exp(-(((X - sun) / (0.1 + 0.45 * np.abs(Y - horizon))) ** 2))
    for time in times:
        slope = sum(
            np.sin(k * (depth * np.cos(a) + across * np.sin(a)) + 1.3 * k**0.5 * time + phase)
            * np.exp(-((k * depth**2 / 420) ** 2))  # ripples finer than a pixel fade out
            / k**0.3
            for k, a, phase in zip(numbers, headings, phases, strict=True)
        )
        sea = 0.3 + 0.11 * slope + path * (0.12 + 0.3 * np.maximum(slope, 0))
        yield np.where(horizon > Y, sky, sea)


def smoke(random: np.random.Generator, times: np.ndarray) -> Iterator[np.ndarray]:
    """A plume that curls as it rises."""
    puffs, sway, lift = (clouds(random) for _ in range(3))
    middle, lean = random.uniform(0.55, 0.8), random.uniform(-0.15, 0.15)
    for time in times:
        x = X + (0.03 + 0.07 * (1 - Y)) * sway(0.5 * X, 0.5 * Y + 0.1 * time)
        y = Y + 0.06 * lift(0.5 * X + 0.02 * time, 0.5 * Y + 0.08 * time)
        plume = np.exp(-(((x - middle - lean * (1 - Y)) / (0.5 - 0.33 * Y)) ** 2))
        yield 0.08 + plume * (0.42 + 0.2 * Y + 0.15 * puffs(x, y + 0.28 * time))


def rain(random: np.random.Generator, times: np.ndarray) -> Iterator[np.ndarray]:
    """Streaks falling past blurred lights."""
    backdrop = 0.14 + 0.14 * Y + 0.03 * clouds(random)(0.3 * X, 0.3 * Y)
    for x, y, radius in random.uniform([0, 0.45, 0.04], [1.33, 1, 0.11], (16, 3)):
        backdrop += 0.13 * np.clip((radius - np.hypot(X - x, Y - y)) * 60, 0, 1)
    direction = np.array([random.uniform(-0.15, 0.15), 1])
    field = np.array([WIDTH, HEIGHT]) + 80
    starts, nearness = random.uniform(0, field, (150, 2)), np.sort(random.uniform(0.3, 1, 150))
    for time in times:
        drops = np.zeros((HEIGHT, WIDTH), np.uint8)
        for start, near in zip(starts, nearness, strict=True):
            head = (start + direction * 260 * near * time) % field - 40
            ends = (np.array([head, head - direction * 26 * near]) * 16).astype(int).tolist()
            cv2.line(drops, *ends, int(255 * near**2), 1, cv2.LINE_AA, shift=4)
        yield backdrop + cv2.GaussianBlur(drops, None, 0.7) / 230


def spin(random: np.random.Generator, times: np.ndarray) -> Iterator[np.ndarray]:
    """A spiral turning about its bright core."""
    x, y = X - random.uniform(0.62, 0.72), Y - random.uniform(0.46, 0.54)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    dust, twist, speed = clouds(random), random.uniform(5, 7), random.uniform(1.4, 1.7)
    for time in times:
        turned = angle - speed * time
        grain = dust(radius * np.cos(turned), radius * np.sin(turned))
        arms = (0.5 + 0.5 * np.cos(3 * turned + twist * np.log(radius + 0.06) + 0.5 * grain)) ** 1.5
        disc = np.exp(-((radius / 0.6) ** 2)) * (0.12 + arms * (0.6 + 0.1 * grain))
        yield 0.06 + disc + 0.8 * np.exp(-((radius / 0.09) ** 2))


def clouds(random: np.random.Generator) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Smooth noise of unit variance, as a function of position that repeats every 2 units."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(384, 1 / 384)] * 2))
    spectrum = np.fft.fft2(random.normal(size=frequency.shape)) / (frequency**2 + 36) ** 1.15
    noise = np.fft.ifft2(spectrum).real
    noise = ((noise - noise.mean()) / noise.std()).astype(np.float32)

    def at(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        x, y = (192 * x).astype(np.float32), (192 * y).astype(np.float32)
        return cv2.remap(noise, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    return at


def painted(brightness: np.ndarray, palette: str) -> np.ndarray:
    """An RGB picture."""
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTES[palette]])
    stops = np.linspace(0, 1, len(colours))
    channels = [np.interp(brightness, stops, channel) for channel in colours.T]
    return np.dstack(channels).astype(np.uint8)
