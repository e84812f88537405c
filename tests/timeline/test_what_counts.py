"""What is an event, and what is not."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from tests.timeline.street import (
    HEIGHT,
    LANE,
    RATE,
    WIDTH,
    cross,
    empty,
    found_in,
    grey,
    street,
    texture,
    wrong_way,
)

STRIPES = np.tile([20.0, 20, 235, 235], (8, 3))


def test_a_car_that_goes_the_wrong_way_is_the_one_event_and_is_boxed():
    [row] = found_in(wrong_way())
    assert (row["kind"], row["reason"]) == ("motion", "direction")
    assert 20 <= row["start"] <= 21.5
    assert 25 <= row["end"] <= 27.5
    assert row["start"] < row["peak"] < row["end"]
    assert LANE - 20 <= row["y"] <= LANE - 4
    assert LANE + 4 <= row["y"] + row["height"] <= LANE + 20
    assert row["width"] > 0.8 * WIDTH


@pytest.mark.parametrize(
    ("speed", "thing", "reason"),
    [
        (4.5, texture(1, 12, 8), "speed"),
        (1.6, texture(1, 36, 32, grain=10), "size"),
        (1.6, STRIPES, "appearance"),
    ],
    ids=["speed", "size", "texture"],
)
def test_an_unlike_car_is_the_one_event(speed, thing, reason):
    frames = street(clear=(16, 23))
    cross(frames, 20, speed, thing)
    [row] = found_in(frames)
    assert 20 <= row["start"] < row["end"] <= 21 + (WIDTH + thing.shape[1]) / speed / RATE
    assert row["reason"] == reason


def test_each_of_a_few_visits_to_an_empty_scene_is_an_event():
    frames = empty(400)
    for at in (30, 170, 300):
        cross(frames, at, 3, texture(at, 12, 8))
    assert [round(row["start"], -1) for row in found_in(frames)] == [30, 170, 300]
    assert found_in(empty(20)) == []


@pytest.mark.parametrize(("seconds", "speed"), [(20, 3), (60, 0.8)])
def test_the_one_visitor_of_a_short_recording_is_an_event(seconds, speed):
    frames = empty(seconds)
    cross(frames, 9, speed, texture(1, 12, 8))
    [row] = found_in(frames)
    assert row["start"] == pytest.approx(9, abs=1)
    assert row["end"] == pytest.approx(9 + (WIDTH + 12) / speed / RATE, abs=1)


def test_trees_a_clock_fading_light_pulses_and_a_corrupt_frame_are_no_events():
    frames, leaves = street(), texture(3, 24, 16).astype(np.float32)
    down, across = np.mgrid[:16, :24].astype(np.float32)
    for number, frame in enumerate(frames):
        sway = np.float32(1 + 0.4 * np.sin(number / 37)) * np.sin(number / 3 + down / 5)
        frame[:16, -24:] = cv2.remap(
            leaves, across + sway, down, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )
        frame *= 1 - 0.5 * number / len(frames)
        shown = grey(frame)
        cv2.putText(
            shown, f"{85 + number // RATE:03}", (2, 57), cv2.FONT_HERSHEY_SIMPLEX, 0.35, 255
        )
        if number % 48 == 0:
            shown = cv2.imdecode(cv2.imencode(".jpg", shown, [cv2.IMWRITE_JPEG_QUALITY, 10])[1], 0)
        frame[:] = shown
    for number in (0, 122, 250):
        frames[number] = texture(number + 1, *frames.shape[:0:-1])
    assert found_in(frames) == []


@pytest.mark.parametrize(
    ("after", "seconds"),
    [
        (np.roll(street(), (3, 4), axis=(1, 2)), (22, 40)),
        (np.roll(street(), (-10, 9), axis=(1, 2)), (31, 40)),
        (street(seed=1)[:, ::-1, ::-1], (22, 40)),
        (street(seed=1)[:, ::-1, ::-1], (22, 28)),
    ],
    ids=["knock", "hard knock", "cut", "glimpse"],
)
def test_a_change_of_view_is_one_event(after, seconds):
    frames, (start, end) = street(), seconds
    frames[start * RATE : end * RATE] = after[start * RATE : end * RATE]
    [row] = found_in(frames)
    assert row["kind"] == "view"
    assert row["start"] == pytest.approx(start, abs=1)
    assert row["end"] == pytest.approx(start if end == 40 else end, abs=1)


def test_a_knock_over_bare_ground_is_one_event():
    ground = 110 + 0.07 * texture(0, WIDTH, HEIGHT, grain=2)
    frames = ground + np.random.default_rng(0).normal(0, 2, (20 * RATE, HEIGHT, WIDTH))
    frames[12 * RATE :] = np.roll(frames[12 * RATE :], (3, 4), axis=(1, 2))
    [row] = found_in(frames)
    assert (row["kind"], row["start"]) == ("view", pytest.approx(12, abs=1))


def test_choppy_water_is_no_event_but_a_boat_on_it_is():
    frames, random = empty(30), np.random.default_rng(0)
    waves = gaussian_filter(random.normal(size=(len(frames), 36, WIDTH)), (1, 1.2, 2))
    swell = 1 + 0.5 * np.exp(-(((np.arange(len(frames)) / RATE - 8) / 3) ** 4))
    frames[:, -36:] = 120 + 12 * waves / waves.std() * swell[:, None, None]
    cross(frames, 20, 3, texture(1, 16, 12), middle=42)
    [row] = found_in(frames)
    assert 19.5 <= row["start"] < row["end"] <= 24.5


def test_normal_footage_decides_what_is_usual():
    backwards = street(15)[::-1]
    assert found_in(backwards) == []
    [row] = found_in(backwards, normal=grey(street(30)))
    assert row["end"] - row["start"] > 12


def test_a_region_limits_the_search_and_boxes_stay_in_the_frames_pixels():
    assert found_in(wrong_way(), region=(0, 0, WIDTH, 20)) == []
    [row] = found_in(wrong_way(), region="36,12,60,36")
    assert 36 <= row["x"] < row["x"] + row["width"] <= WIDTH
    assert 12 <= row["y"] < LANE < row["y"] + row["height"] <= 48
    assert row["end"] <= 25.5  # when the car has left the region
