"""A fixed camera on a textured ground, with spots that wander, at any moments in time."""

import cv2
import numpy as np

SIZE = (32, 24)
RATE = 25  # that .npy frames are given


def scene(seed, frames=50, start=0.0, rate=RATE, ground=0, spots=8, pace=1.0):
    random = np.random.default_rng(seed)
    t = (start + np.arange(frames) / rate)[:, None, None] * pace
    y, x = np.ogrid[: SIZE[1], : SIZE[0]]
    picture = np.random.default_rng([ground, 1]).uniform(0.3, 0.7, (6, 8))
    picture = np.tile(cv2.resize(picture, SIZE, interpolation=cv2.INTER_CUBIC), (frames, 1, 1))
    for _ in range(spots):
        speeds, phases = random.uniform(0.5, 4, (2, 2, 3, 1, 1, 1))
        across, down = np.sin(speeds * t + 2 * phases).sum(axis=1) / 6 + 0.5
        away = (x - across * SIZE[0]) ** 2 + (y - down * SIZE[1]) ** 2
        picture += random.choice([-0.25, 0.25]) * np.exp(-away / 6)
    return picture.clip(0, 1).astype(np.float32)


def noisy(frames, seed=0, level=0.004):
    noise = np.random.default_rng(seed).normal(0, level, frames.shape)
    return (frames + noise).clip(0, 1).astype(np.float32)


def resized(frames, size=SIZE):
    return np.stack([cv2.resize(f, size, interpolation=cv2.INTER_CUBIC) for f in frames]).clip(0, 1)


def branded(frames):
    frames = frames.copy()
    frames[:, 1:5, 1:9] = 1
    return frames


EDITS = {
    "noisy": noisy,
    "trimmed": lambda frames: frames[15:],
    "mirrored": lambda frames: frames[..., ::-1],
    "cropped": lambda frames: resized(frames[:, 1:22, 3:30]),
    "graded": lambda frames: (1.2 * frames - 0.02).clip(0, 1),
    "logo": branded,
}


def save(folder, clips):
    folder.mkdir(parents=True, exist_ok=True)
    for name, frames in clips.items():
        np.save(folder / f"{name}.npy", frames)
    return folder


def stem(name):
    return name.rpartition("/")[2].partition(".npy")[0]
