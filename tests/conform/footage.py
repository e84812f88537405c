"""Generated originals whose every frame differs, and a way to read any video back."""

from fractions import Fraction

import av
import cv2
import numpy as np

SIZE = WIDTH, HEIGHT = 128, 72


def shoot(seed, frames, rate=25, scene=None, size=SIZE):
    """A fixed camera on a textured scene, in which spots wander. Another seed is another take."""
    texture = np.random.default_rng([seed if scene is None else scene, 1]).uniform(
        70, 180, (12, 20)
    )
    random, t = np.random.default_rng(seed), np.arange(frames) / float(rate)
    speeds, phases = random.uniform(0.6, 3.5, (2, 2, 12, 3, 1))
    places = np.sin(speeds * t + 2 * phases).sum(axis=2) / 5 + 0.5
    across, down = (
        np.exp(
            -((((np.arange(side) + 0.5) / side - place.T[..., None]) * side / size[1] * 22) ** 2)
        )
        for side, place in zip(size, places, strict=True)
    )
    spots = (down.mT * random.choice([-70, 70], 12)) @ across
    return levels(cv2.resize(texture, size, interpolation=cv2.INTER_CUBIC) + spots)


def levels(frames):
    return np.rint(frames).clip(0, 255).astype(np.uint8)


def window(frame, left, top, side, size=SIZE):
    """Part of a frame, in shares of its sides, enlarged to `size`."""
    height, width = frame.shape
    x, y = side * width / size[0], side * height / size[1]
    to_source = np.array([[x, 0, left * width + (x - 1) / 2], [0, y, top * height + (y - 1) / 2]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def write(path, frames, rate=25, crf=18, timecode=None, ticks=None):
    """`ticks` are the frames' times, in frames, if their rate varies."""
    path.parent.mkdir(exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": "ultrafast"})
        stream.height, stream.width = frames[0].shape
        stream.codec_context.thread_count = 1
        if timecode:
            stream.metadata["timecode"] = timecode
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "gray")
            frame.pts = number if ticks is None else int(ticks[number])
            frame.time_base = 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read(path):
    with av.open(path) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)])


def claims(rows):
    """For each frame of a cut that has any, its sources as the stem of a file and a frame of it."""
    found = {}
    for row in filter(lambda row: row["other"], rows):
        frames = range(row["first_frame"], row["last_frame"] + 1)
        numbers = np.linspace(row["other_first_frame"], row["other_last_frame"], len(frames))
        for frame, number in zip(frames, numbers, strict=True):
            found.setdefault(frame, []).append((stem(row), round(number)))
    return found


def stem(row, column="other"):
    return row[column] and row[column].rpartition("/")[2].rpartition(".")[0]
