"""Short films that share footage, as the files on an editor's disk do."""

from collections.abc import Iterator

import cv2
import numpy as np

from samples.motions import HEIGHT, RATE, WIDTH, Motion, painted, rain, smoke, spin, waves

SHOT_SECONDS = 6
Frames = list[np.ndarray]


def films() -> Iterator[tuple[str, Frames, int]]:
    """Each file's name, its frames, and its CRF: the higher, the worse the copy."""
    coast, night = originals()
    yield "coast", coast, 26
    yield "night", night, 26
    small = [cv2.resize(frame, (160, 120), interpolation=cv2.INTER_AREA) for frame in coast]
    yield "coast-small", small, 31
    yield "coast-trimmed", cut(coast, 4, 16), 28
    yield "festival", film(3, (smoke, "lagoon"), (waves, "amber")) + cut(night, 12, 22), 27
    mirrored = [frame[:, ::-1] for frame in cut(night, 2, 8)]
    yield "reel", cut(coast, 15, 21) + film(4, (spin, "dusk")) + mirrored, 27


def originals() -> tuple[Frames, Frames]:
    coast = film(1, (waves, "dusk"), (smoke, "amber"), (waves, "lagoon"), (rain, "dusk"))
    night = film(2, (spin, "lagoon"), (rain, "amber"), (smoke, "dusk"), (spin, "amber"))
    return coast, night


def cut(frames: Frames, start: int, end: int) -> Frames:
    return frames[start * RATE : end * RATE]


def film(seed: int, *shots: tuple[Motion, str]) -> Frames:
    random = np.random.default_rng([100, seed])
    return [painted(light, palette) for motion, palette in shots for light in shot(motion, random)]


def shot(motion: Motion, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Lanterns drift across the motion, so that no second of it looks like another."""
    times = np.arange(SHOT_SECONDS * RATE) / RATE
    size = np.array([WIDTH, HEIGHT])
    radii = random.uniform(7, 17, 4)
    pulses = random.uniform(0.3, 1.6, (2, len(radii), 2))  # two swings each, across and down
    phases = random.uniform(0, 2 * np.pi, pulses.shape)
    for time, light in zip(times, motion(random, times), strict=True):
        places = size * (0.5 + 0.24 * np.sin(pulses * time + phases).sum(axis=0))
        lanterns = np.zeros((HEIGHT, WIDTH), np.uint8)
        for place, radius in zip(places, radii, strict=True):
            centre = (16 * place).astype(int).tolist()
            cv2.circle(lanterns, centre, int(16 * radius), 255, -1, cv2.LINE_AA, shift=4)
        cover = lanterns / 255
        glow = cv2.GaussianBlur(cover.astype(np.float32), None, 7)
        yield light * (1 - cover) + 0.55 * cover + 0.4 * glow
