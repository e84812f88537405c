"""Ranges of time, regions of the frame, stills and saved excerpts."""

import csv
import math
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from dynkern.basics.errors import InputError, UsageError
from dynkern.video.decoding import Video
from dynkern.video.excerpts import SourceSpan, save_excerpts
from dynkern.video.ranges import split_range
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings, Region
from dynkern.video.source import Source
from dynkern.video.stills import pictures_at, probe
from tests.video.footage import AWKWARD, REFERENCE, drifting, encode, error, pictures, read, save

MANIFEST = csv.DictReader((AWKWARD / "manifest.csv").read_text().splitlines())
READABLE = [row["file"] for row in MANIFEST if row["expect"] in ("same", "partial")]


def decoded(path, span=None, **options):
    frames = Video(Source.at(str(path)), **options).frames(span)
    return [(round(frame.time, 6), frame.pixels.tobytes()) for frame in frames]


def check_spans(path, spans):
    whole = decoded(path)
    for start, end in spans:
        expected = [frame for frame in whole if start - 1e-4 <= frame[0] < end - 1e-4]
        assert decoded(path, (start, end)) == expected, (start, end)


@pytest.mark.parametrize("name", READABLE)
def test_a_span_is_what_reading_from_the_start_gives(name):
    check_spans(AWKWARD / name, [(0.02, 0.5), (1.23, 2), (2, math.inf), (9, 10)])


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mkv", "libx264", "yuv420p10le"),
        ("a.ts", "libx264", "yuv420p"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.avi", "libx264", "yuv420p10le"),
        ("a.flv", "flv", "yuv420p"),
    ],
)
def test_a_late_span_is_reached_by_seeking(tmp_path, name, codec, layout):
    path = encode(tmp_path / name, drifting(400), 25, codec, layout, key_every=30)
    check_spans(path, [(7.2, 8), (12.01, 13), (15.9, 99)])
    decoding = Video(Source.at(str(path)))
    assert len(decoding.timetable.times) == 400
    beats = []
    decoding.beat = lambda: beats.append(1)
    assert len(list(decoding.frames((14, 15)))) == 25
    assert len(beats) < 25 + 30 + 5


def test_a_span_is_found_where_frames_come_unevenly(tmp_path):
    stamps = np.cumsum([40] * 100 + [500] * 40 + [10] * 160)
    path = encode(tmp_path / "a.mp4", drifting(300), stamps=stamps, key_every=70)
    check_spans(path, [(3, 5), (12.3, 14), (23, 24.5), (25, 26)])


def test_a_span_is_found_in_streams_that_were_joined(tmp_path):
    halves = [
        encode(tmp_path / "a.ts", drifting(100, seed=s), key_every=20).read_bytes() for s in (1, 2)
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(halves))
    check_spans(path, [(2, 3), (5, 6)])
    assert not probe(Source.at(str(path))).seekable


def test_arrays_and_numbered_pictures_have_spans_too(tmp_path):
    for path in save(tmp_path, drifting(30)), pictures(tmp_path / "frames", drifting(30)):
        check_spans(path, [(0.02, 0.1), (0.6, 1), (2, 3)])
        assert probe(Source.at(str(path))) == (64, 48, 1, 25, 1.2, True)


def test_a_reading_keeps_to_its_span():
    source = Source.at(str(REFERENCE))
    (clip,) = Reading(source, FitSettings(), span=(1, 2)).clips()
    np.testing.assert_array_equal(clip.frames, read(REFERENCE)[0][0].frames[25:50])
    assert (clip.start, clip.end) == pytest.approx((1, 2))
    with pytest.raises(InputError, match="fewer than two frames from 3 to 4 s"):
        Reading(source, FitSettings(), span=(3, 4)).skim()


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("13.5,19", (13.5, 19)),
        ("1:02:03.5, 1:02:10", (3723.5, 3730)),
        ("90:00,5401", (5400, 5401)),
        (",.5", (0, 0.5)),
        ("npt:10,0:20", (10, 20)),
        ("7", (7, math.inf)),
    ],
)
def test_a_range_is_read_from_a_name(text, span):
    assert split_range(f"a#t=1.mp4#t={text}") == ("a#t=1.mp4", span)


@pytest.mark.parametrize("text", ["", ",", "3,3", "4,3", "-1,3", "1:60,99:00", "nan,3", "1,2,3"])
def test_a_wrong_range_is_refused(text):
    with pytest.raises(UsageError, match=r"range in a\.mp4"):
        split_range(f"a.mp4#t={text}")


def test_a_name_without_a_range_is_left_whole(tmp_path):
    (path := tmp_path / "a#t=1,2").touch()
    assert [split_range(name) for name in ("a", str(path))] == [("a", None), (str(path), None)]


def test_models_see_only_the_region_and_watchers_see_all():
    frames, seen = drifting(20, 96, 128), []
    source = Source.of_array("a", np.pad(frames, ((0, 0), (10, 10), (0, 0))))
    reading = Reading(
        source, FitSettings(region=(30, 15, 64, 48)), watch=lambda _, small: seen.append(small)
    )
    (clip,) = reading.clips()
    assert error(clip.frames, frames[:, 5:53, 30:94]) < 1e-3
    assert (clip.resolution, reading.recording.resolution) == ((64, 48), (128, 96))
    assert error(seen[0] / 255, frames[0].reshape(48, 2, 64, 2).mean(axis=(1, 3))) < 0.5


def test_a_region_that_does_not_suit_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"frames of 96x64, but region 50,0,48,64 reaches to 98"):
        read(REFERENCE, region=(50, 0, 48, 64))
    with pytest.raises(InputError, match="Drop region"):
        read(save(tmp_path, np.eye(9)), region=(0, 0, 16, 16))
    assert Region.of("1, 2,30,40") == Region.of(np.array([1, 2, 30, 40])) == (1, 2, 30, 40)
    for wrong in "1,2,30", "a,b,c,d", "-1,0,30,40", (0, 0, 30.5, 40), (0, 0, 0, 40), 7:
        with pytest.raises(UsageError, match="region is"):
            Region.of(wrong)


def test_stills_are_the_frames_at_their_times(tmp_path):
    levels = np.arange(20, 220, dtype=np.uint8)
    frames = np.zeros((200, 48, 64, 3), np.uint8)
    frames[..., 0] = levels[:, None, None]
    source = Source.at(str(encode(tmp_path / "a.mp4", frames, 5, key_every=20)))
    stills = np.array(pictures_at(source, [30, 0, 1.1, 30, 500, 14], 32))
    assert stills.shape == (6, 24, 32, 3)
    assert stills[..., 2].mean(axis=(1, 2)) == pytest.approx([170, 20, 26, 170, 219, 90], abs=3)


@pytest.mark.parametrize("name", ["anamorphic.mp4", "vfr_dropped.mp4", "odd_size.mp4"])
def test_an_excerpt_plays_its_span_in_colour_and_replaces_nothing(tmp_path, name):
    source = Source.at(str(AWKWARD / name))
    taken = tmp_path / f"{name[:-4]}_1.0-2.0.mp4"
    taken.write_text("mine")
    path = save_excerpts([SourceSpan(source, (1, 2))], tmp_path, None, lambda: None)
    assert (taken.read_text(), sorted(tmp_path.iterdir())) == ("mine", [taken, path])
    with av.open(path) as container:
        saved = [(f.time, f.to_ndarray(format="bgr24")) for f in container.decode(video=0)]
    wanted = [(frame.time, frame.colour()) for frame in Video(source).frames((1, 2))]
    assert [time + wanted[0][0] for time, _ in saved] == pytest.approx([t for t, _ in wanted])
    assert saved[0][1].shape[1] in (96, 98)
    for (_, one), (_, other) in islice(zip(saved, wanted, strict=True), 0, None, 5):
        assert (
            error(
                cv2.resize(one, (24, 16), interpolation=cv2.INTER_AREA) / 255,
                cv2.resize(other, (24, 16), interpolation=cv2.INTER_AREA),
            )
            < 9
        )


def test_an_excerpt_of_nothing_leaves_nothing(tmp_path):
    nothing = SourceSpan(Source.at(str(REFERENCE)), (5, 6))
    with pytest.raises(InputError, match="no frame from 5 to 6 s"):
        save_excerpts([nothing], tmp_path / "out", None, lambda: None)
    assert not list(tmp_path.iterdir())
