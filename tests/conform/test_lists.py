"""Edit lists are read back, and the cut is built again from the originals by them alone."""

from fractions import Fraction
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import cv2
import numpy as np
import opentimelineio as otio
import pytest

import dynkern
from dynkern.video.timecode import Timecode
from tests.conform.conftest import NTSC
from tests.conform.footage import levels, read, shoot, write

STARTS = {"yard": "10:00:00:00", "ntsc": "01:00:58;00"}


def shown(clip, seconds):
    """The picture of a clip so many seconds after its start, or past its end."""
    url = clip.media_reference.target_url
    path = Path(url2pathname(urlparse(url).path) if url.startswith("file:") else url)
    rate, start = float(NTSC) if path.stem == "ntsc" else 25, clip.source_range.start_time
    label = STARTS.get(path.stem, "00:00:00:00")
    first = otio.opentime.from_timecode(
        label if start.rate == rate else label.replace(";", ":"), start.rate
    )
    speed = np.prod([effect.time_scalar for effect in clip.effects])
    return ORIGINALS[path][int(((start - first).to_seconds() + speed * seconds) * rate + 0.3)]


class Originals(dict):
    def __missing__(self, path):
        self[path] = read(path).astype(float)
        return self[path]


ORIGINALS = Originals()


def apart(first, second):
    """The root mean square difference, without the encoder's fine noise."""
    return cv2.GaussianBlur(first.astype(float) - second, None, 1).std()


def rebuilt(timeline, rate):
    """Its frames, with None in its gaps."""
    frames, before, mixed = [], None, 0
    for item in timeline.video_tracks()[0]:
        if isinstance(item, otio.schema.Transition):
            assert item.in_offset.value == 0
            mixed = round(item.out_offset.to_seconds() * rate)
            continue
        for number in range(round(item.duration().to_seconds() * rate)):
            picture = shown(item, number / rate) if isinstance(item, otio.schema.Clip) else None
            if number < mixed:
                outgoing = shown(before, before.duration().to_seconds() + number / rate)
                picture = outgoing + (number + 1) / (mixed + 1) * (picture - outgoing)
            frames.append(picture)
        before, mixed = item, 0
    return frames


@pytest.fixture(scope="module")
def lists(originals, tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("lists"), originals.frames
    yard, street = frames["yard"], frames["street"]
    shares = (np.arange(1, 9) / 9)[:, None, None]
    shots = [
        yard[10:30],
        street[20:70:2],
        levels((1 - shares) * street[70:86:2] + shares * yard[150:142:-1]),
        yard[142:120:-1],
        shoot(30, 15),
        street[[150] * 12],
        frames["ntsc"][(30.1 + np.arange(20) * NTSC / 25).astype(int)],
        yard[60 + np.arange(24) // 2],
    ]
    cut = write(folder / "cut.mp4", np.concatenate(shots), timecode="09:59:59:00")
    dynkern.conform(
        cut, store=originals.store, jobs=1, output=[folder / "cut.edl", folder / "cut.otio"]
    )
    return folder


@pytest.mark.parametrize(("suffix", "options"), [(".edl", {"rate": 25}), (".otio", {})])
def test_a_list_rebuilds_the_cut_from_the_originals(lists, suffix, options):
    timeline = otio.adapters.read_from_file(str(lists / f"cut{suffix}"), **options)
    cut, frames = read(lists / "cut.mp4"), rebuilt(timeline, 25)
    assert len(frames) == len(cut)
    assert [n for n, frame in enumerate(frames) if frame is None] == list(range(75, 90))
    errors = np.array(
        [0 if f is None else apart(f, own) for f, own in zip(frames, cut, strict=True)]
    )
    one_frame_off = min(map(apart, cut[:19], cut[1:20]))
    other_rate = np.isin(np.arange(len(cut)), range(102, 122))
    assert errors[~other_rate].max() < 0.6 * one_frame_off
    assert errors[other_rate].max() < 2 * one_frame_off


def test_an_edl_has_reels_speeds_and_the_timecodes_of_both_sides(lists):
    lines = [line.split() for line in (lists / "cut.edl").read_text().splitlines()]
    events = [line for line in lines if line and line[0].isdigit()]
    assert lines[:2] == [["TITLE:", "cut"], ["FCM:", "NON-DROP", "FRAME"]]
    assert " ".join(events[0]) == "001 YARD V C 10:00:00:10 10:00:01:05 09:59:59:00 09:59:59:20"
    assert " ".join(events[1]) == "002 STREET V C 00:00:00:20 00:00:02:20 09:59:59:20 10:00:00:20"
    assert " ".join(events[2]) == "003 STREET V C 00:00:02:20 00:00:02:20 10:00:00:20 10:00:00:20"
    assert events[3][:6] == ["003", "YARD", "V", "D", "008", "10:00:06:00"]
    speeds = [(line[1], float(line[2])) for line in lines if line[:1] == ["M2"]]
    assert speeds == [("STREET", 50), ("STREET", 50), ("YARD", -25), ("STREET", 0), ("YARD", 12.5)]


def test_a_drop_frame_cut_keeps_its_labels(originals, tmp_path):
    cut = write(tmp_path / "cut.mp4", originals.frames["ntsc"][50:80], NTSC, timecode="00:09:59;20")
    dynkern.conform(cut, store=originals.store, jobs=1, output=tmp_path / "cut.edl")
    text = (tmp_path / "cut.edl").read_text()
    assert "FCM: DROP FRAME" in text
    assert "01:00:59;20 01:01:00;22 00:09:59;20 00:10:00;20" in text
    [clip] = otio.adapters.read_from_string(text, "cmx_3600", rate=float(NTSC)).find_clips()
    assert apart(shown(clip, 0), read(cut)[0]) < 0.5 * apart(shown(clip, 1 / 30), read(cut)[0])


@pytest.mark.parametrize(
    ("rate", "start"),
    [(25, "23:00:00:00"), (NTSC, "00:59:00;02"), (NTSC, "00:59:00:00"), (2 * NTSC, "09:08:00;04")],
)
def test_timecodes_agree_with_those_of_opentimelineio(rate, start):
    timecode, first = (
        Timecode(Fraction(rate)).starting_at(start),
        otio.opentime.from_timecode(start, float(rate)),
    )
    for frame in [*range(0, 40_000, 599), *range(1790, 1810), *range(17975, 17990)]:
        time = first + otio.opentime.RationalTime(frame, float(rate))
        assert timecode.label(frame) == otio.opentime.to_timecode(time, float(rate), ";" in start)
