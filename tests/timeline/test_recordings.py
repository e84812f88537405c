"""Files that follow one another, their clocks, and the clips and digests that are cut from them."""

from datetime import datetime
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from dynkern import UsageError, events
from dynkern.timeline.camera.clock import clock_in_name, clock_in_tag
from dynkern.video.sound import SoundBlock
from dynkern.video.writing import SAMPLES_A_SECOND, write_mp4
from tests.timeline.street import RATE, cross, empty, grey, texture

pytestmark = pytest.mark.usefixtures("on_threads")


@pytest.mark.parametrize(
    ("path", "time"),
    [
        ("yard_20240131_235958.mp4", "2024-01-31T23:59:58"),
        ("01-20240131235958.mkv", "2024-01-31T23:59:58"),
        ("ch01_20240131235958_20240201000958.dav", "2024-01-31T23:59:58"),
        ("RecM01_20240131_235958_000100_6D28808.mp4", "2024-01-31T23:59:58"),
        ("Gate-20240131-235958-1706745598.mp4", "2024-01-31T23:59:58"),
        ("2024_0131_235958_001.MP4", "2024-01-31T23:59:58"),
        ("PXL_20240131_235958123.mp4", "2024-01-31T23:59:58"),
        ("2024-01-31_23-59-58-123456.mp4", "2024-01-31T23:59:58"),
        ("Porch 2024-01-31 at 9.05.00 PM.mov", "2024-01-31T21:05:00"),
        ("2024-01-31T23:59:58Z.ts", "2024-01-31T23:59:58+00:00"),
        ("2024-01-31T23:59:58+01:00.ts", "2024-01-31T23:59:58+01:00"),
        ("Camera1/2024-01-31/23-59-58.mp4", "2024-01-31T23:59:58"),
        ("2024-01-31/001/dav/23/23.59.58-00.00.10[M].dav", "2024-01-31T23:59:58"),
        ("recordings/2024-01-31/23/garden/59.58.mp4", "2024-01-31T23:59:58"),
        ("2024Y01M31D23H/59M58S60.mp4", "2024-01-31T23:59:58"),
        ("record/20240131/23/59.mp4", "2024-01-31T23:59:00"),
        ("door-1706745598.123456-abcdef.mp4", "2024-01-31T23:59:58+00:00"),
        ("2024-01-31_23-59-58/clip1.mp4", None),
        ("2024-01-31.mp4", None),
        ("01-02-2024 11.59.58.mp4", None),
        ("20241331_235958.mp4", None),
        ("20000101_000012.mp4", None),
        ("camera/00.10.mp4", None),
    ],
)
def test_a_name_gives_its_clock_or_none(path, time):
    assert clock_in_name(f"/videos/{path}") == (time and datetime.fromisoformat(time))


def test_a_clock_that_was_never_set_is_no_clock():
    assert clock_in_tag("1970-01-01T00:00:00.000000Z") is None


@pytest.fixture(scope="module")
def visit():
    """A visitor crosses from second 4 to 7.6 of 12."""
    frames = empty(12)
    cross(frames, 4, 3, texture(1, 12, 8))
    return grey(frames)


def record(path, frames, pitch=None):
    times = np.arange(len(frames) * SAMPLES_A_SECOND // RATE) / SAMPLES_A_SECOND
    tone = [SoundBlock(0, np.sin(2 * np.pi * pitch * times).astype("f4") / 2)] if pitch else []
    write_mp4(path, zip(np.arange(len(frames)) / RATE, frames, strict=True), RATE, tone)


def pitch_at(path, second):
    with av.open(path) as clip:
        sound = np.hstack([frame.to_ndarray()[0] for frame in clip.decode(audio=0)])
    part = sound[int(second * SAMPLES_A_SECOND) :][: SAMPLES_A_SECOND // 10]
    return 10 * np.abs(np.fft.rfft(part)).argmax()


def test_an_event_across_two_files_has_two_rows_one_clip_and_one_digest(visit, tmp_path):
    record(tmp_path / "a_20240131_235954.mp4", visit[:60], pitch=400)
    record(tmp_path / "a_20240201_000000.mp4", visit[60:], pitch=900)
    options = {"save": tmp_path / "clips", "digest": tmp_path / "day.mp4", "padding": 1, "jobs": 1}
    rows = one, other = events(tmp_path, **options)
    assert rows.columns[-4:] == ("saved", "event", "time", "reason")
    assert [(row["start"], row["event"], row["time"]) for row in rows] == [
        (4, 1, "2024-01-31T23:59:58.000"),
        (0, 1, "2024-02-01T00:00:00.000"),
    ]
    assert (one["end"], one["saved"]) == (6, other["saved"])
    for path in (one["saved"], tmp_path / "day.mp4"):
        with av.open(path) as clip:
            pictures = [frame.to_ndarray(format="bgr24") for frame in clip.decode(video=0)]
            assert clip.streams.video[0].codec_context.pix_fmt == "yuv420p"
        assert len(pictures) == round((2 + other["end"] + 2) * RATE)
        assert (pitch_at(path, 2.8), pitch_at(path, 3.1)) == (400, 900)
    boxed = [cv2.inRange(picture, (0, 110, 200), (90, 190, 255)).any() for picture in pictures]
    assert boxed == [False] * 10 + [True] * (len(boxed) - 20) + [False] * 10
    digest = (tmp_path / "day.mp4").read_bytes()
    assert digest.index(b"moov") < digest.index(b"mdat")

    written = Path(one["saved"]).stat()
    again = events(tmp_path, **options)  # which finds the clip and the digest among the footage
    assert (again, again.skipped) == (rows, {})
    assert Path(one["saved"]).stat().st_mtime_ns == written.st_mtime_ns


@pytest.mark.parametrize(
    ("names", "skip", "numbers"),
    [
        (("9.mp4", "10.mp4"), 0, [1, 1]),
        (("1.mp4", "2.mp4"), -25, [1, 2]),
        (("20240131_100000.mp4", "20240131_110000.mp4"), 0, [1, 2]),
    ],
    ids=["the picture goes on", "the picture jumps", "the clock jumps"],
)
def test_files_are_joined_only_if_they_follow_one_another(visit, tmp_path, names, skip, numbers):
    record(tmp_path / names[0], visit[:60])
    record(tmp_path / names[1], visit[60 + skip :])
    assert [row["event"] for row in events(tmp_path, jobs=1)] == numbers


def test_the_containers_clock_is_used_unless_several_files_share_it(visit, tmp_path):
    record(tmp_path / "plain.mp4", visit)
    for name in ("a.mov", "b.mov"):
        with av.open(tmp_path / "plain.mp4") as plain, av.open(tmp_path / name, "w") as tagged:
            tagged.metadata["creation_time"] = "2024-01-31T23:00:00Z"
            copy = tagged.add_stream_from_template(plain.streams.video[0])
            for packet in (packet for packet in plain.demux() if packet.size):
                packet.stream = copy
                tagged.mux(packet)
    assert events(tmp_path / "a.mov", jobs=1)[0]["time"] == "2024-01-31T23:00:04.000+00:00"
    assert [row["time"] for row in events(tmp_path, jobs=1)] == [None] * 3


def test_a_digest_replaces_no_other_video(visit, tmp_path):
    record(tmp_path / "holiday.mp4", visit[:5])
    with pytest.raises(UsageError, match="is not an earlier digest"):
        events(visit, digest=tmp_path / "holiday.mp4")
