"""Small generated films, edits of them, and what `duplicates` says of a folder of them."""

from pathlib import Path

import av
import cv2
import numpy as np

import dynkern

# Without these, x264 gives other bytes on another processor, and with AVX-512 even on each run.
REPEATABLE = {"threads": "1", "x264-params": "cpu-independent=1"}
RATE = 25  # that .npy frames are given
MODELS = "footage,quality"
SMALL, LARGE = (48, 36), (160, 120)


def ground(seed, size):
    """A picture with as much structure at each scale as a photograph has."""
    random = np.random.default_rng([seed, 1])
    layers = (random.normal(0, 14 * side**-0.3, (3 * side, 4 * side)) for side in (1, 2, 4, 8, 20))
    smooth = 125 + sum(cv2.resize(layer, size, interpolation=cv2.INTER_CUBIC) for layer in layers)
    smooth[: size[1] // 4] = np.linspace(100, 150, size[0])  # a plain sky
    return smooth


def film(seed, seconds, start=0.0, size=SMALL, camera=None, spots=10, rate=RATE):
    """Spots that wander before a fixed camera, (T, height, width) uint8."""
    random, (width, height) = np.random.default_rng(seed), size
    t = start + np.arange(round(seconds * rate)) / rate
    y, x = (np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width
    speeds, phases = random.uniform(0.5, 4, (2, 2, 3, spots, 1))
    across, down = np.sin(speeds * t + 2 * phases).sum(axis=1)[..., None] / 6 + 0.5
    rows = np.exp(-((y - down) ** 2) * 120) * random.choice([-60, 60], (spots, 1, 1))
    moving = rows.transpose(1, 2, 0) @ np.exp(-((x - across) ** 2) * 200).transpose(1, 0, 2)
    return levels(ground(seed if camera is None else camera, size) + moving)


def levels(frames):
    return np.rint(frames).clip(0, 255).astype(np.uint8)


def joined(*parts):
    return np.concatenate(parts)


def black(seconds):
    return np.zeros((round(seconds * RATE), *SMALL[::-1]), np.uint8)


def noisy(frames, level=1.5, seed=0):
    return levels(frames + np.random.default_rng(seed).normal(0, level, frames.shape))


def resized(frames, size):
    method = cv2.INTER_AREA if size[0] < frames.shape[2] else cv2.INTER_CUBIC
    return np.stack([cv2.resize(frame, size, interpolation=method) for frame in frames])


def branded(frames):
    frames, (_, height, width) = frames.copy(), frames.shape
    frames[:, height // 16 : height // 6, width // 16 : width // 4] = 255
    return frames


def encode(path, frames, crf=16, rate=RATE, colour=True, sound=False, hdr=False, preset="veryfast"):
    """Write H.264, and return the grey frames as they decode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate, REPEATABLE | {"crf": str(crf), "preset": preset})
        stream.height, stream.width = frames.shape[1:]
        if hdr:
            stream.codec_context.color_trc = 18  # HLG
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        for frame in frames:
            chroma = np.full((len(frame) // 2, frame.shape[1]), 105 if colour else 128, np.uint8)
            file.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.vstack([frame, chroma]), "yuv420p"))
            )
        file.mux(stream.encode())
        if audio:
            tone = np.sin(np.arange(8000 * len(frames) // rate, dtype=np.float32))[None]
            samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            samples.sample_rate = 8000
            file.mux([*audio.encode(samples), *audio.encode()])
    with av.open(str(path)) as file:
        return np.stack([f.to_ndarray()[: f.height] for f in file.decode(video=0)])


def save(folder, films):
    for name, frames in films.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{name}.npy", frames)
    return folder


def fit(folder, store, **settings):
    dynkern.fit(folder, store=store, size=(16, 12), jobs=1, **{"models": MODELS} | settings)
    return store


def by_name(table):
    return {Path(row["clip"]).stem: row for row in table}


def outline(table):
    """Each group as its best, with the relation of each other member."""
    groups = {}
    for row in table:
        if str(row["best"]) == "True":
            members = groups[Path(row["clip"]).stem] = {}
        else:
            members[Path(row["clip"]).stem] = row["relation"]
    return groups
