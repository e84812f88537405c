"""What a reading tells besides its clips, and arrays that are in no file."""

import os
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest

from dynkern.basics.errors import InputError
from dynkern.video.environment import quiet_opencv
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from tests.video.footage import AWKWARD, REFERENCE, drifting, encode, error, read, save


def skimmed(path):
    reading = Reading(Source.at(str(path)), FitSettings())
    reading.skim()
    return reading.recording


@pytest.mark.parametrize("name", ["reference.mp4", "thumbnail_track_first.mkv", "h264_10bit.mp4"])
@pytest.mark.parametrize(
    "settings", [{}, {"split": "random", "clip_frames": 9}, {"size": (32, 32), "skip_frames": 7}]
)
def test_each_frame_is_seen_once_whatever_the_settings(name, settings):
    seen = []
    source = Source.at(str(AWKWARD / name))
    settings = FitSettings(fps=10, **settings)
    list(Reading(source, settings, watch=lambda f, small: seen.append((f.time, small))).clips())
    (whole,), _ = read(AWKWARD / name)
    assert [time for time, _ in seen] == list(whole.times)
    assert error(whole.frames, np.stack([small for _, small in seen])) < 1e-3


def test_the_full_picture_has_no_bars():
    frames, seen = drifting(50, 60, 90), []
    source = Source.of_array("a", np.pad(frames, ((0, 0), (12, 12), (0, 0))))
    reading = Reading(source, FitSettings(), watch=lambda frame, _: seen.append(frame.grey()))
    reading.skim()
    np.testing.assert_array_equal(seen, frames)
    recording = reading.recording
    assert (recording.resolution, recording.frames, recording.end) == ((90, 60), 50, 2)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("reference.mp4", ("h264", 8, False, False)),
        ("hevc_pq.mp4", ("hevc", 10, True, False)),
        ("hevc_hlg.mov", ("hevc", 10, True, False)),
        ("av1.mp4", ("av1", 8, False, False)),
        ("vp9.webm", ("vp9", 8, False, False)),
        ("audio_longer.mkv", ("h264", 8, False, True)),
    ],
)
def test_the_container_tells_its_facts(name, facts):
    told = skimmed(AWKWARD / name).container
    assert (told.codec, told.bit_depth, told.hdr, told.sound) == facts
    with av.open(AWKWARD / name) as container:
        size = sum(packet.size for packet in container.demux(video=0))
    assert told.bit_rate == pytest.approx(8 * size / 2.4, rel=0.02, abs=5000)


def test_damage_is_recorded():
    assert skimmed(AWKWARD / "truncated.mkv").damaged
    assert skimmed(REFERENCE).container.colour
    assert not skimmed(REFERENCE).damaged


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda a: a[::-1, 1:] / 255])
@pytest.mark.parametrize("length", [30, 400])
def test_an_array_is_read_as_its_file(tmp_path, layout, length):
    array = layout(drifting(length))
    settings = {"split": "random", "clip_frames": 10, "count": 2}
    source = Source.of_array("a", array)
    assert source.fingerprint == Source.at(str(save(tmp_path, array))).fingerprint
    clips = Reading(source, FitSettings(**settings)).clips()
    for clip, saved in zip(clips, read(tmp_path / "clip.npy", **settings)[0], strict=True):
        np.testing.assert_array_equal(clip.frames, saved.frames)


@pytest.mark.parametrize("array", [[[1, 2], [3]], ["a", "b"], None])
def test_what_is_no_array_of_numbers_is_refused(array):
    with pytest.raises(InputError, match=r"^walk (has parts|holds values)"):
        Source.of_array("walk", array)


def test_readings_on_threads_agree_and_leave_nothing_changed():
    def state():
        logs = cv2.utils.logging.getLogLevel(), av.logging.get_level()
        return dict(os.environ), cv2.getNumThreads(), logs

    before = state()
    paths = [AWKWARD / name for name in ("reference.mp4", "truncated.mkv", "prores.mov")] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(skimmed, paths)) == [skimmed(path) for path in paths[:3]] * 4
    assert state() == before


def test_colour_is_measured(tmp_path):
    assert not skimmed(encode(tmp_path / "a.mp4", drifting(20))).container.colour
    assert not skimmed(AWKWARD / "gray.mkv").container.colour


def test_long_series_are_also_kept_in_long_runs():
    (clip,) = Reading(Source.of_array("a", np.arange(5000.0)), FitSettings()).clips()
    assert (clip.sampled, clip.frames.shape, clip.longer.sampled) == (True, (600, 1), False)
    np.testing.assert_array_equal(clip.longer.frames[:, 0], np.arange(5000))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_is_obeyed(tmp_path, degrees, mirrored):
    """PyAV's words: turned anticlockwise, and then flipped."""
    frames, seen = drifting(4), []
    with av.open(path := tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "5"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape
        stream.set_display_rotation(degrees, hflip=mirrored)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.dstack([frame] * 3))))
        container.mux(stream.encode(None))
    Reading(
        Source.at(str(path)), FitSettings(), watch=lambda f, _: seen.append(f.grey() / 255)
    ).skim()
    shown = np.rot90(frames, degrees // 90, axes=(1, 2))
    assert error(np.array(seen), shown[..., ::-1] if mirrored else shown) < 3


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    data = (AWKWARD / "h264_10bit.mp4").read_bytes()
    assert b"VideoHandler" in data
    (path := tmp_path / "a.mp4").write_bytes(data.replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert skimmed(path).frames == 60


@pytest.mark.parametrize("settings", [{"region": (0, 0, 500, 500)}, {}])
def test_an_error_that_is_kept_keeps_no_decoder_open(settings):
    def refuse(frame, small):
        raise InputError("no")

    before = quiet_opencv.users
    with pytest.raises(InputError) as kept:
        list(Reading(Source.at(str(REFERENCE)), FitSettings(**settings), watch=refuse).clips())
    assert kept.traceback
    assert quiet_opencv.users == before
