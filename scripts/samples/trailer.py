"""A short cut of the sample films, as an editor would make it."""

import cv2
import numpy as np

from samples.films import Frames, film, originals
from samples.motions import HEIGHT, WIDTH, smoke

DISSOLVE_FRAMES = 12


def trailer() -> Frames:
    coast, night = originals()
    push_in = [zoomed(frame, 1 + n / 150) for n, frame in enumerate(coast[330:380])]
    return [
        *coast[40:70],
        *night[200:210],
        *coast[480:560:2],
        *dissolved([frame[:, ::-1] for frame in night[100:60:-1]], push_in),
        *film(5, (smoke, "dusk"))[:20],
        *(night[470 + n // 2] for n in range(40)),
        *[coast[220]] * 15,
    ]


def zoomed(frame: np.ndarray, times: float) -> np.ndarray:
    centre = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
    return cv2.warpAffine(frame, cv2.getRotationMatrix2D(centre, 0, times), (WIDTH, HEIGHT))


def dissolved(first: Frames, second: Frames) -> Frames:
    shares = np.arange(1, DISSOLVE_FRAMES + 1) / (DISSOLVE_FRAMES + 1)
    mixed = [
        cv2.addWeighted(before, 1 - share, after, share, 0)
        for before, after, share in zip(first[-DISSOLVE_FRAMES:], second, shares, strict=False)
    ]
    return first[:-DISSOLVE_FRAMES] + mixed + second[DISSOLVE_FRAMES:]
