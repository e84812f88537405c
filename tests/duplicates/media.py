"""Small video files with all that a container can hold, and the pictures and sounds for them."""

from fractions import Fraction

import av
import cv2
import numpy as np

from tests.duplicates.films import REPEATABLE, ground, levels

RATE, SAMPLE_RATE = 12, 16000
SIZE = 192, 144


def write(
    path, frames, *sounds, crf=18, rate=RATE, tags=None, lines=None, chapters=(), codec="aac"
):
    """H.264 with a track for each sound, subtitles if there are `lines`, and chapters by title."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as file:
        file.metadata.update(tags or {})
        options = REPEATABLE | {"crf": str(crf), "preset": "veryfast"}
        video = file.add_stream("libx264", rate, options)
        video.height, video.width = frames.shape[1:]
        tracks = [file.add_stream(codec, SAMPLE_RATE, layout=_layout(sound)) for sound in sounds]
        if chapters:
            file.set_chapters([_chapter(number, title) for number, title in enumerate(chapters)])
        if lines:
            _add_subtitles(file, path.with_name("lines"), lines)
        for frame in frames:
            file.mux(video.encode(av.VideoFrame.from_ndarray(frame.copy(), "gray")))
        file.mux(video.encode())
        for track, sound in zip(tracks, sounds, strict=True):
            channels = np.atleast_2d(sound).astype(np.float32)
            samples = av.AudioFrame.from_ndarray(channels, "fltp", _layout(sound))
            samples.sample_rate, samples.pts = SAMPLE_RATE, 0
            file.mux([*track.encode(samples), *track.encode()])
    return path


def _layout(sound):
    return "mono" if sound.ndim == 1 else "stereo"


def _chapter(number, title):
    times = {"start": number, "end": number + 1, "time_base": Fraction(1)}
    return {"id": number + 1, "metadata": {"title": title}, **times}


def _add_subtitles(file, scratch, lines):
    scratch.write_text(f"1\n00:00:00,000 --> 00:00:02,000\n{lines}\n")
    with av.open(str(scratch), format="srt") as subtitles:
        track = file.add_stream_from_template(subtitles.streams[0])
        for packet in filter(lambda packet: packet.size, subtitles.demux()):
            packet.stream = track
            file.mux(packet)
    scratch.unlink()


def scene(seed, seconds=3, rate=RATE):
    """A camera that wanders over a sharp picture."""
    (width, height), random = SIZE, np.random.default_rng(seed)
    world = ground(seed, (2 * width, 3 * height))[height:]
    world = levels(world)
    for x, y, radius, shade in random.integers(
        (0, 0, 2, 20), (*world.shape[::-1], 12, 235), (90, 4)
    ):
        cv2.circle(world, (x, y), radius, int(shade), -1, cv2.LINE_AA)
    t = np.arange(round(seconds * rate)) / rate
    speeds, phases = random.uniform(0.4, 1.5, (2, 2, 3, 1))
    across, down = (np.sin(speeds * t + 4 * phases).sum(axis=1) / 6.1 + 0.5) * [[width], [height]]
    corners = zip(across.astype(int), down.astype(int), strict=True)
    return levels(np.array([world[y : y + height, x : x + width] for x, y in corners]))


def lettered(frames, words, at=(60, 120), during=slice(None), size=0.5, shade=255):
    frames = frames.copy()
    for frame in frames[during]:
        cv2.putText(frame, words, at, cv2.FONT_HERSHEY_SIMPLEX, size, shade, 1, cv2.LINE_AA)
    return frames


def slides(seed, number):
    """Three slides with a shape each. The second has the number in small print."""
    frames, random = np.full((4 * RATE, *SIZE[::-1]), 235, np.uint8), np.random.default_rng(seed)
    for slide in np.split(frames, 3):
        for x, y, shade in random.integers((0, 0, 0), (150, 70, 180), (5, 3)):
            slide[:, y : y + 35, x : x + 40] = shade
    return lettered(frames, f"Invoice {number}", (20, 128), slice(16, 32), 0.4, 0)


def tune(seed, seconds=3):
    """Notes with overtones, five a second, over a little noise."""
    random, t = np.random.default_rng(seed), np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    pitches = random.uniform(200, 900, int(5 * seconds) + 1)[(5 * t).astype(int)]
    phase = 2 * np.pi * np.cumsum(pitches) / SAMPLE_RATE
    notes = sum(np.sin(n * phase) / n for n in (1, 2, 3))
    return 0.15 * notes + random.normal(0, 0.003, len(t))
