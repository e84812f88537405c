"""Frames at any size, key frames, and sound."""

from fractions import Fraction

import av
import numpy as np
import pytest

from dynkern.video.decoding import Video
from dynkern.video.source import Source
from tests.video.footage import AWKWARD, INTACT, REFERENCE, drifting, encode, save


def video(path):
    return Video(Source.at(str(path)))


def test_a_frame_gives_any_part_at_any_size_and_what_it_gives_can_be_kept():
    box = slice(8, 40), slice(16, 80)
    given = [
        (frame.grey(), frame.colour(), frame.grey((16, 8), box), frame.colour((16, 8), box))
        for frame in video(REFERENCE).frames((1, 1.2))
    ]
    with av.open(REFERENCE) as container:
        colours = np.array([f.to_ndarray(format="bgr24") for f in container.decode(video=0)])[25:30]
    parts = colours[:, *box].reshape(5, 8, 4, 16, 4, 3).mean(axis=(2, 4))
    weights = [0.114, 0.587, 0.299]
    expected = colours @ weights, colours, parts @ weights, parts
    for found, wanted in zip(map(np.array, zip(*given, strict=True)), expected, strict=True):
        assert (found.dtype, found.shape) == (np.uint8, wanted.shape)
        assert np.abs(found - wanted.astype(float)).mean() < 1


def check_key_frames(path, about=None):
    """Each is the frame that a full reading gives at its time."""
    every = {round(frame.time, 2): frame.grey() for frame in video(path).frames(colour=False)}
    keys = [(round(frame.time, 2), frame.grey()) for frame in video(path).key_frames(about)]
    for time, grey in keys:
        assert np.abs(grey - every[time].astype(float)).mean() < 2
    return [time for time, _ in keys]


@pytest.mark.parametrize("name", sorted({*INTACT} - {"resolution_down.ts"}))  # its clock restarts
def test_key_frames_come_from_any_container(name):
    assert check_key_frames(AWKWARD / name)[0] == check_key_frames(AWKWARD / name, 4)[0] == 0


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.avi", "mpeg4")],
)
def test_key_frames_are_all_given_or_spread_over_the_file(tmp_path, name, codec):
    path = encode(tmp_path / name, drifting(400), 25, codec, key_every=24)
    assert check_key_frames(path) == pytest.approx(np.arange(17) * 0.96)
    assert check_key_frames(path, 4) == pytest.approx([0, 4, 8, 12], abs=1)
    assert check_key_frames(path, 50) == check_key_frames(path)


def test_an_array_has_key_frames_and_a_timetable_but_no_sound(tmp_path):
    path = save(tmp_path, drifting(60))
    assert check_key_frames(path) == [0, 1, 2]
    assert video(path).timetable.times == pytest.approx(np.arange(60) / 25)
    assert not list(video(path).sound()) + list(video(REFERENCE).sound(3))


def with_clicks(path, codec, layout, picture_starts):
    """Six seconds of sound with a click at each half past a second, in the last channel alone."""
    with av.open(path, "w") as container:
        picture = container.add_stream("libx264", 25, {"preset": "ultrafast", "g": "25"})
        picture.codec_context.height, picture.codec_context.width = 48, 64
        sound = container.add_stream(codec, 48000, layout=layout)
        samples = np.zeros((6, 48000, sound.layout.nb_channels), np.float32)
        samples[:, 23976:24024, -1] = np.hanning(48)
        for second in range(6):
            frame = av.AudioFrame.from_ndarray(samples[second].reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts, frame.time_base = (
                48000,
                second * 48000,
                Fraction(1, 48000),
            )
            container.mux(sound.encode(frame))
            for number, pixels in enumerate(drifting(25) if second >= picture_starts else []):
                frame = av.VideoFrame.from_ndarray(pixels, format="gray")
                frame.pts, frame.time_base = 25 * second + number, Fraction(1, 25)
                container.mux(picture.encode(frame))
        container.mux(sound.encode(None) + picture.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "codec", "layout", "picture_starts"),
    [
        ("a.mp4", "aac", "stereo", 0),
        ("a.mkv", "flac", "7.1", 1),
        ("a.mkv", "libopus", "mono", 0),
        ("a.ts", "mp2", "stereo", 1),
    ],
)
def test_sound_is_on_the_clock_of_the_frames(tmp_path, name, codec, layout, picture_starts):
    film = video(with_clicks(tmp_path / name, codec, layout, picture_starts))
    for span, first, count in (None, -picture_starts, 6), ((2.25, 4), 2, 2):
        blocks = list(film.sound(span=span))
        samples = np.concatenate([block.samples for block in blocks])
        times = np.concatenate([time + np.arange(len(part)) / 8000 for time, part in blocks])
        assert np.diff(times) == pytest.approx(1 / 8000)
        assert span is None or (times[0], times[-1]) == pytest.approx(span, abs=1e-3)
        clicks = [times[(samples * (times // 1 == first + n)).argmax()] for n in range(count)]
        assert clicks == pytest.approx(first + 0.5 + np.arange(count), abs=2e-3)
        assert samples.max() == pytest.approx(1 / av.AudioLayout(layout).nb_channels, rel=0.3)
