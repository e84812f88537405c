"""A quiet yard: every thing is an event, and weather and light are no things."""

import av
import cv2
import numpy as np
import pytest

from dynkern import InputError, UsageError
from tests.timeline.street import HEIGHT, LANE, WIDTH, cross, empty, found_in, texture

Y, X = np.mgrid[:HEIGHT, :WIDTH]
VISITOR = texture(1, 12, 8)


def spot(x, y, across, down, edge):
    return np.clip((1 - np.hypot((X - x) / across, (Y - y) / down)) / edge, 0, 1)


def snow(frames):
    random = np.random.default_rng(0)
    flakes, speeds = random.uniform(0, 100, (25, 2)), random.uniform(1, 3, 25)
    for number, frame in enumerate(frames[10:]):
        for (x, y), speed in zip(flakes, speeds, strict=True):
            cv2.circle(frame, (int(x % WIDTH), int((y + speed * number) % HEIGHT)), 1, 255, -1)


def insects(frames):
    for number, frame in enumerate(frames[20:50]):
        frame += spot(16 * (number % 6), 15 + 20 * (number % 2), 9, 5, 0.6) * (250 - frame)


def beam(frames):
    for number, frame in enumerate(frames[20:60]):
        frame *= 1 + 0.5 * spot(5 * number - 50, 40, 45, 30, 0.8)


def hard_shadow(frames):
    for number, frame in enumerate(frames):
        frame *= np.where(2 * number - 10 > X + Y / 2, 0.5, 1)


def infrared(frames):
    frames[40:] = np.interp(frames[40:], [0, 120, 150, 255], [0, 160, 130, 200])


def grain(frames):
    frames[20:60] += np.random.default_rng(0).normal(0, 12, frames[20:60].shape)


@pytest.mark.parametrize("hardship", [snow, insects, beam, hard_shadow, infrared, grain])
def test_a_hardship_is_no_event_and_hides_no_visitor(hardship):
    frames = empty(16)
    cross(frames, 10, 3, VISITOR)
    hardship(frames)
    [row] = found_in(frames)
    assert (row["start"], row["end"]) == pytest.approx((10, 13.6), abs=0.6)
    assert row["reason"] == "rare visitor"


def test_a_dark_animal_that_creeps_is_an_event():
    frames = empty(40)
    for number, frame in enumerate(frames[100:]):
        frame += spot(number / 5 - 4, LANE, 7, 5, 0.3) * (20 - frame)
    [row] = found_in(frames)
    assert (row["start"], row["end"]) == pytest.approx((10, 40), abs=2.5)


def test_the_small_bright_beam_of_a_torch_is_no_event():
    frames = 0.4 * empty(10)
    for number, frame in enumerate(frames[20:60]):
        frame *= 1 + 2.5 * spot(3 * number - 15, LANE, 16, 11.2, 0.7)
    assert found_in(frames) == []


def test_a_faint_hand_that_reaches_in_and_goes_nowhere_is_an_event():
    frames, hand = empty(16), 145 + 0.7 * (texture(1, 20, 20) - 125)
    for number, frame in enumerate(frames[80:105]):
        left = 40 + 2 * (number % 2)
        frame[:20, left : left + 20] = hand
    [row] = found_in(frames)
    assert (row["start"], row["end"]) == pytest.approx((8, 10.5), abs=0.6)


def test_a_visitor_is_an_event_each_time_that_it_comes_back():
    frames = empty(45)
    for at in (2, 13, 24, 35):
        cross(frames, at, 3, VISITOR)
    assert [row["start"] for row in found_in(frames)] == pytest.approx([2, 13, 24, 35], abs=0.6)


@pytest.fixture(scope="module")
def two_visitors():
    """A small one that is slow near the top, and later a large one that is quick below."""
    frames = empty(17)
    cross(frames, 1, 1.5, VISITOR, middle=12)
    cross(frames, 12, 4, texture(2, 32, 20), middle=46)
    return frames


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ({}, [1, 12]),
        ({"min_duration": 5}, [1]),
        ({"min_size": 28}, [12]),
        ({"ignore": (0, 0, WIDTH, 20)}, [12]),
        ({"ignore": ["0,34,50,26", "50,34,500,500"]}, [1]),
    ],
)
def test_events_can_be_left_out_by_place_length_and_size(two_visitors, options, starts):
    rows = found_in(two_visitors, **options)
    assert [row["start"] for row in rows] == pytest.approx(starts, abs=0.6)
    assert [row["event"] for row in rows] == [1, 2][: len(rows)]


@pytest.mark.parametrize(
    "paint", [(255,), (0, 0, 255), (0, 0, 0, 255)], ids=["white", "red", "ink"]
)
def test_a_mask_of_any_size_hides_what_is_painted(two_visitors, tmp_path, paint):
    mask = np.zeros((2 * HEIGHT, 2 * WIDTH, len(paint)), np.uint8)
    mask[:40] = paint
    cv2.imwrite(str(tmp_path / "mask.png"), mask)
    [row] = found_in(two_visitors[40:], ignore=tmp_path / "mask.png")
    assert row["start"] == pytest.approx(8, abs=0.6)


@pytest.mark.parametrize(
    ("ignore", "error", "words"),
    [
        ("1,2,3", UsageError, "Give X,Y,W,H"),
        ("100,0,5,5", UsageError, "outside the frames of 96x60"),
        ("0,0,96,60", UsageError, "leaves nothing to watch"),
        ("gone.png", UsageError, "neither X,Y,W,H nor a file"),
        ("square.png", UsageError, "is 50x50, but the frames are 96x60"),
        (__file__, InputError, "cannot be read as a picture"),
    ],
)
def test_a_wrong_area_to_ignore_is_explained(ignore, error, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("square.png", np.zeros((50, 50), np.uint8))
    with pytest.raises(error, match=words):
        found_in(empty(1), ignore=ignore)


def test_two_things_at_once_share_a_row_and_have_a_box_each(tmp_path):
    frames = empty(8)
    cross(frames, 2, 3, VISITOR, middle=10)
    cross(frames, 2, -3, VISITOR, middle=50)
    [row] = found_in(frames, digest=tmp_path / "day.mp4", padding=0)
    assert row["height"] > 40
    with av.open(tmp_path / "day.mp4") as digest:
        picture = list(digest.decode(video=0))[12].to_ndarray(format="bgr24")
    boxes = cv2.inRange(picture, (0, 90, 150), (110, 200, 255))
    assert cv2.connectedComponents(cv2.dilate(boxes, np.ones((5, 5))))[0] - 1 == 2
