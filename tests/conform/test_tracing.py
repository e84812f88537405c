import shutil
from fractions import Fraction

import cv2
import numpy as np
import pytest

import dynkern
from dynkern.copies.conform import cuts
from dynkern.copies.conform.edits import Edit
from dynkern.copies.conform.listing import ConformedCut, Original
from dynkern.copies.conform.motion import MotionMeasures
from dynkern.copies.conform.numbering import Numbering
from dynkern.copies.conform.retiming import Retiming
from dynkern.copies.stretch import WHOLE
from dynkern.video.timecode import Timecode
from tests.conform.conftest import NTSC
from tests.conform.footage import HEIGHT, WIDTH, claims, levels, shoot, stem, window, write


def titled(frames):
    frames = frames.copy()
    frames[:, 52:64, :90] = 20
    frames[:, 55:61, 6:84:4] = 255
    return frames


def with_inset(frames):
    frames = frames.copy()
    frames[:, 4:32, 76:124] = shoot(20, len(frames), size=(48, 28))
    return frames


def upright(frames):
    framed = np.zeros_like(frames)
    framed[..., 44:84] = frames[..., 70:110]
    return framed


def pushed(frames):
    closer = np.linspace(0, 0.3, len(frames))
    return np.array(
        [window(f, 0.7 * c, 0.3 * c, 1 - c) for f, c in zip(frames, closer, strict=True)]
    )


def faded(frames):
    return levels(frames * np.minimum(np.arange(len(frames), 0, -1) / 11, 1)[:, None, None])


# The frames that a shot shows, what is done to them, and the words for that.
SHOTS = {
    "a third of a second": (np.arange(150, 158), None, None),
    "slow": (20 + np.arange(30) // 2, None, "slow"),
    "four times as fast": (np.arange(60, 140, 4), None, "fast"),
    "reversed": (np.arange(190, 170, -1), None, "reverse"),
    "frozen": (np.full(15, 45), None, "freeze"),
    "mirrored": (np.arange(100, 120), lambda frames: frames[..., ::-1], "mirrored"),
    "graded": (np.arange(5, 25), lambda frames: levels(300 * (frames / 255) ** 1.8), None),
    "titled": (np.arange(130, 155), titled, None),
    "under an inset": (np.arange(70, 95), with_inset, None),
    "reframed": (
        np.arange(160, 190),
        lambda f: np.array([window(x, 0.24, 0.03, 0.72) for x in f]),
        "reframed",
    ),
    "upright": (np.arange(30, 70), upright, "reframed"),
    "pushed in": (np.arange(110, 150), pushed, "push-in"),
    "faded": (np.arange(0, 30), faded, "fade out"),
}


@pytest.fixture(scope="module")
def traced(originals, tmp_path_factory):
    """All of SHOTS as one cut, from two files in turn: for each, its file and its rows."""
    names = [("yard", "street")[number % 2] for number in range(len(SHOTS))]
    shots = [
        (paint or np.array)(originals.frames[name][numbers])
        for name, (numbers, paint, _) in zip(names, SHOTS.values(), strict=True)
    ]
    cut = write(tmp_path_factory.mktemp("cut") / "cut.mp4", np.concatenate(shots), crf=22)
    rows = dynkern.conform(cut, store=originals.store, jobs=1)
    bounds = np.cumsum([0, *map(len, shots)])
    return {
        kind: (name, first, [row for row in rows if first <= row["first_frame"] < stop])
        for kind, name, first, stop in zip(SHOTS, names, bounds, bounds[1:], strict=False)
    }


@pytest.mark.parametrize("kind", SHOTS)
def test_each_kind_of_shot_is_one_row_that_is_right_to_the_frame(traced, kind):
    (name, first, [row]), (numbers, _, effect) = traced[kind], SHOTS[kind]
    assert (row["first_frame"], row["last_frame"]) == (first, first + len(numbers) - 1)
    assert (stem(row), row["other_first_frame"], row["other_last_frame"]) == (
        name,
        *numbers[[0, -1]],
    )
    assert (row["effect"], row["doubt"]) == (effect, None)


def test_a_ramp_is_several_rows_that_follow_it_closely(originals, conform):
    numbers = 10 + np.linspace(0.5, 3.5, 50).cumsum().astype(int)
    rows = conform(originals.frames["yard"][numbers])
    found = claims(rows)
    assert len(rows) > 2
    assert all("ramp" in row["effect"] for row in rows)
    errors = np.abs([found[frame][0][1] - number for frame, number in enumerate(numbers)])
    assert errors.max() <= 2
    assert np.mean(errors <= 1) >= 0.95


def test_both_sides_of_a_dissolve_are_found_and_overlap(originals, conform):
    first, second = originals.frames["yard"][20:65], originals.frames["street"][100:145]
    shares = (np.arange(1, 16) / 16)[:, None, None]
    mixed = levels((1 - shares) * first[30:] + shares * second[:15])
    rows = conform(first[:30], mixed, second[15:])
    assert [row["other_first_frame"] - row["first_frame"] for row in rows] == [20, 70]
    # The encoder's noise is about as strong as the faintest frame of either side.
    ends = [row[end] for row in rows for end in ("first_frame", "last_frame")]
    assert ends == pytest.approx([0, 44, 30, 74], abs=1)
    assert [row["effect"] for row in rows] == ["dissolve out", "dissolve in"]


def test_another_take_is_never_named_but_a_stored_one_is_told_from_its_twin(originals, conform):
    other_take, frames = shoot(9, 60, scene=2), originals.frames
    shots = frames["street"][:20], other_take[:30], frames["street-later"][40:60]
    rows = conform(*shots, other_take[[50] * 15], np.zeros((4, HEIGHT, WIDTH), np.uint8))
    assert [(stem(row), row["first_frame"], row["other_first_frame"]) for row in rows] == [
        ("street", 0, 0),
        (None, 20, None),
        ("street-later", 50, 40),
        (None, 70, None),
    ]
    assert rows[-1]["last_frame"] == 88


def test_a_shot_is_followed_behind_a_large_title_but_not_into_another_take(originals, conform):
    def covered(frames):
        frames = frames.copy()
        frames[:, 22:38, 12:116] = np.where(np.arange(104) // 6 % 2, 255, 0)
        frames[:, 56:68] = 0
        return frames

    street, other_take = originals.frames["street"], shoot(9, 120, scene=2)
    rows = conform(street[:12], covered(street[12:50]), street[70:90], covered(other_take[90:]))
    assert [(stem(row), row["first_frame"], row["other_first_frame"]) for row in rows] == [
        ("street", 0, 0),
        ("street", 50, 70),
        (None, 70, None),
    ]


@pytest.mark.parametrize(
    ("agreement", "placement", "doubt"),
    [
        (0.75, [-0.2, -0.2, 1.1, 1.1], "approximate"),
        (0.95, [-0.2, -0.2, 1.1, 1.1], ""),
        (0.75, WHOLE, ""),
    ],
)
def test_a_reframed_shot_that_moves_only_roughly_alike_is_in_doubt(agreement, placement, doubt):
    numbering = Numbering(np.arange(11) / 25, Timecode(Fraction(25)))
    motion, placements = MotionMeasures(agreement, 0.5, 0.5), np.tile(placement, (10, 1))
    edit = Edit(0, range(10), Retiming(0.01, 1), placements, np.full(10, 0.02), motion)
    original = Original(0, "a.mp4", "/a.mp4", (0, 0.4), 1.5, numbering)
    [run] = ConformedCut(None, numbering, 1.5, [edit], {0: original}).runs()
    assert run.doubt == doubt


def test_still_repeated_and_very_short_pictures_are_marked_as_in_doubt(originals, conform):
    frames = originals.frames
    rows = conform(
        frames["poster"][:20], frames["yard"][:3], frames["loop"][10:35], frames["loop"][50:70]
    )
    assert [(stem(row), row["doubt"]) for row in rows] == [
        ("poster", "still"),
        (None, "too short"),
        ("loop", "repeated"),
        ("loop", None),
    ]
    assert rows[2]["other_first_frame"] in (10, 85)


def test_other_rates_and_shapes_keep_real_time_and_the_sources_own_timecode(originals, conform):
    numbers = (50.4 + np.arange(40) * NTSC / 24).astype(int)
    square = [cv2.resize(frame[:, 28:100], (96, 96)) for frame in originals.frames["ntsc"][numbers]]
    [row] = conform(square, rate=24)
    assert (row["speed"], row["effect"], row["other_first_frame"], row["other_last_frame"]) == (
        1,
        None,
        50,
        numbers[-1],
    )
    # Frame 60 is 01:01:00;02, since that minute drops its first two labels.
    assert (row["other_first_timecode"], row["other_last_timecode"]) == (
        "01:00:59;20",
        "01:01:01;11",
    )
    assert (row["first_timecode"], row["last_timecode"]) == ("00:00:00:00", "00:00:01:15")


def test_the_frames_of_a_variable_rate_are_counted_and_not_computed(originals, conform):
    numbers = np.searchsorted(originals.ticks, np.arange(15, 100), "right") - 1
    rows = conform(originals.frames["phone"][numbers])
    found = claims(rows)
    assert {row["speed"] for row in rows} == {1}
    assert (rows[0]["other_first_frame"], rows[-1]["other_last_frame"]) == (15, 86)
    assert max(abs(found[frame][0][1] - number) for frame, number in enumerate(numbers)) <= 1


def test_the_sections_of_a_long_cut_leave_no_seam(originals, conform, monkeypatch):
    monkeypatch.setattr(cuts, "SECTION_FRAMES", 60)
    rows = conform(originals.frames["yard"][10:140], originals.frames["street"][100:70:-1])
    assert [[*row.values()][8:12] for row in rows] == [[0, 129, 10, 139], [130, 159, 100, 71]]


def test_the_best_copy_is_named_for_every_shot_though_the_cut_was_made_from_another(tmp_path):
    master = shoot(11, 110, size=(256, 144))
    proxy = np.array([cv2.resize(f, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for f in master])
    write(tmp_path / "videos/a-proxy.mp4", proxy[5:], crf=26)
    write(tmp_path / "videos/b-part.mp4", master[:70])
    write(tmp_path / "videos/master.mp4", master)
    cut = write(tmp_path / "videos/cut.mp4", np.concatenate([proxy[80:100], proxy[20:40]]))
    dynkern.fit(
        tmp_path / "videos", store=tmp_path / "store", models=["footage", "quality"], jobs=1
    )
    rows = dynkern.conform(cut, store=tmp_path / "store", jobs=1)
    assert [(stem(row), row["other_first_frame"]) for row in rows] == [
        ("master", 80),
        ("master", 20),
    ]


def test_a_source_out_of_reach_gives_coarse_times_that_are_marked(originals, tmp_path, cli):
    (tmp_path / "disk").mkdir()
    shutil.copy(originals.videos / "yard.mp4", tmp_path / "disk")
    dynkern.fit(tmp_path / "disk", store=tmp_path / "store", models="footage", jobs=1)
    shutil.rmtree(tmp_path / "disk")
    cut = write(tmp_path / "cut.mp4", originals.frames["yard"][53:103])
    result = cli("conform", cut, "--store", tmp_path / "store", "-o", tmp_path / "cut.edl")
    [row] = result.rows
    assert (stem(row), row["doubt"], row["other_first_frame"]) == ("yard", "coarse", "")
    assert [float(row["other_start"]), float(row["other_end"])] == pytest.approx(
        [2.12, 4.12], abs=0.13
    )
    assert "yard.mp4 is out of reach, so its times are coarse" in result.err
    assert "* DOUBT: coarse" in (tmp_path / "cut.edl").read_text()
