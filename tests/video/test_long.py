"""Long files, which are decoded in parts, on threads, and from their luma plane."""

import threading
from dataclasses import astuple
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from dynkern.video import miniatures, seeking
from dynkern.video.decoding import ALL_TIME, Video
from dynkern.video.reading import Reading
from dynkern.video.settings import SPLITS, FitSettings
from dynkern.video.source import Source
from tests.video.footage import AWKWARD, INTACT, REFERENCE, drifting, encode, error

LENGTH = 400


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    for module in miniatures, seeking:
        monkeypatch.setattr(module, "PART_FRAMES", 100)


def tinted(frames):
    return (frames[..., None] * np.array([1, 0.8, 0.6])).astype(np.uint8)


@pytest.fixture
def film(tmp_path):
    grain = np.random.default_rng(0).integers(0, 30, (LENGTH, 48, 64), np.uint8)
    return encode(tmp_path / "a.mp4", tinted(drifting(LENGTH) + grain), key_every=25)


def everything(path, threads, **settings):
    """All that a reading gives, in a form that can be compared."""
    told, seen = [], []

    def watch(frame, small):
        full = frame.grey().tobytes() if len(seen) % 50 == 6 else None
        seen.append((frame.time, small.tobytes(), full))

    source = Source.at(str(path))
    reading = Reading(
        source, FitSettings(**settings), notify=told.append, watch=watch, threads=threads
    )
    clips = [
        (c.frames.tobytes(), c.times.tobytes(), c.thumbnail, c.preview) for c in reading.clips()
    ]
    return clips, seen, told, astuple(reading.recording)


def test_parts_give_the_frames_of_one_pass(film, monkeypatch):
    assert len(Video(Source.at(str(film))).timetable.parts(0)) == 4
    in_parts = everything(film, 3, split="windows")
    monkeypatch.setattr(miniatures.Miniatures, "parts", [ALL_TIME])
    assert in_parts == everything(film, 1, split="windows")


@pytest.mark.parametrize("harm", ["none", "noise", "hole", "cut"])
def test_threads_change_nothing_even_in_a_damaged_file(tmp_path, harm):
    grain = np.random.default_rng(0).integers(0, 30, (LENGTH, 48, 64), np.uint8)
    path = encode(tmp_path / "a.mp4", drifting(LENGTH) + grain, key_every=25, movflags="faststart")
    data = bytearray(path.read_bytes())
    middle = len(data) // 2
    if harm == "noise":
        for place in range(middle // 2, len(data), len(data) // 9):
            data[place : place + 8] = b"\x55" * 8
    elif harm == "hole":
        data[middle : middle + middle // 4] = bytes(middle // 4)
    elif harm == "cut":
        del data[middle + middle // 4 :]
    path.write_bytes(data)
    alone = everything(path, 1)
    assert alone == everything(path, 3)
    in_one_pass = [frame.time for frame in Video(Source.at(str(path))).frames()]
    assert [time for time, *_ in alone[1]] == pytest.approx(in_one_pass)
    assert harm == "noise" or bool(alone[2]) == (harm != "none")


def test_a_crop_that_ends_stays_ended_in_later_parts(tmp_path):
    frames = drifting(LENGTH)
    frames[:140, :, :12] = frames[:140, :, -12:] = 0
    path = encode(tmp_path / "a.mp4", frames, key_every=25)
    found = everything(path, 3, split="windows")
    assert found == everything(path, 1, split="windows")
    small = np.array([np.frombuffer(data, np.uint8) for _, data, _ in found[1]])
    assert small[:140].min() > 40
    assert np.abs(small[146:] - frames[146:].reshape(-1, 48 * 64).astype(float)).mean() < 3


def test_a_file_read_in_grey_has_its_pictures_in_colour(film, monkeypatch):
    def pictures(colour=False):
        (clip,) = Reading(Source.at(str(film)), FitSettings(), colour=colour).clips()
        data = np.frombuffer(clip.preview, np.uint8)
        return clip, cv2.imdecode(data, cv2.IMREAD_COLOR).astype(float)

    from_luma, preview = pictures()
    np.testing.assert_array_equal(preview, pictures(colour=True)[1])
    monkeypatch.setattr(miniatures, "PART_FRAMES", 10**6)
    from_colour, expected = pictures()
    assert np.abs(preview - expected).mean() < 3
    assert from_luma.thumbnail
    assert 255 * np.abs(from_luma.frames - from_colour.frames).mean() < 2


@pytest.mark.parametrize("coloured", [0, 50])
def test_a_little_colour_is_found_in_a_file_read_in_grey(tmp_path, coloured):
    frames = np.stack([drifting(LENGTH)] * 3, axis=-1)
    frames[60 : 60 + coloured, ..., 2] //= 2
    reading = Reading(
        Source.at(str(encode(tmp_path / "a.mp4", frames, key_every=25))), FitSettings()
    )
    reading.skim()
    assert reading.recording.container.colour == bool(coloured)


@pytest.mark.parametrize("name", INTACT)
def test_the_luma_plane_has_the_times_and_the_pictures_of_the_colours(name):
    """Its grey is the colours' own unless its matrix is BT.709, and so are its colours."""
    video, box = Video(Source.at(str(AWKWARD / name))), (slice(8, 56), slice(4, 44))
    ways = video.frames(), video.frames(colour=False), video.frames(luma=True)
    is_rescaled = "resolution" in name  # the two readers scale with different filters
    for usual, grey, both in zip(*ways, strict=True):
        assert usual.time == pytest.approx(grey.time, abs=1e-3) == both.time
        assert error(grey.grey() / 255, both.grey()) < (2 if is_rescaled else 1e-9)
        assert error(grey.grey() / 255, usual.grey()) < (12 if "709" in name else 2)
        assert error(both.colour((8, 8), box) / 255, usual.colour((8, 8), box)) < 3 + is_rescaled


def test_reordered_frames_of_an_avi_file_have_even_times(tmp_path):
    video = Video(Source.at(str(encode(tmp_path / "a.avi", drifting(60), key_every=20))))
    assert [frame.time for frame in video.frames(luma=True)] == pytest.approx(np.arange(60) / 25)


def grey_of(path, **settings):
    clip = next(Reading(Source.at(str(path)), FitSettings(**settings)).clips())
    return clip.frames[:20], clip.reader


def test_grey_is_the_luma_plane_whatever_the_tag_or_the_split(film, monkeypatch):
    monkeypatch.setattr(miniatures, "SD_PIXELS", 0)
    for path in film, AWKWARD / "bt709.mp4", REFERENCE:
        with av.open(path) as container:
            planes = [f.to_ndarray()[: f.height] for f in islice(container.decode(video=0), 20)]
        luma = ((np.array(planes) - 16.0) * 255 / 219).clip(0, 255)
        for split in SPLITS[:3]:
            assert error(grey_of(path, split=split, size=luma.shape[:0:-1])[0], luma) < 0.3


def test_opencv_reads_first_and_an_older_store_keeps_its_grey(film):
    assert grey_of(film)[1] == grey_of(REFERENCE)[1] == "opencv"
    tagged = AWKWARD / "bt709.mp4"
    colours = [frame.grey((64, 48)) for frame in Video(Source.at(str(tagged))).frames((0, 0.8))]
    assert error(grey_of(tagged, grey_version=1)[0], np.array(colours)) < 1e-3


@pytest.mark.parametrize("threads", [1, 2])
def test_no_more_threads_run_than_were_given_and_none_is_left(film, threads):
    before, seen = threading.active_count(), set()
    reading = Reading(
        Source.at(str(film)),
        FitSettings(split="windows"),
        beat=lambda: seen.add(threading.get_ident()),
        threads=threads,
    )
    clips = reading.clips()
    next(clips)
    clips.close()
    assert len(seen) == 1 if threads == 1 else 1 < len(seen) <= 3
    assert threading.active_count() == before
