"""Which copy heads a group. Each poor one comes first by name, so that a tie cannot pass."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

import dynkern
from tests.duplicates.films import LARGE, branded, encode, film, fit, noisy, resized

# For each kind: how the good file is written, how the poor one is made from it, and their notes.
KINDS = {
    "upscale": ({}, lambda f: resized(f, (240, 180)), {"crf": 12}, "not enlarged"),
    "blocky": ({}, lambda f: f, {"crf": 38, "preset": "ultrafast"}, "fewest blocks"),
    "starved": ({}, lambda f: f, {"crf": 34}, "most detail|fewest blocks"),
    "smaller": ({}, lambda f: resized(f, (80, 60)), {"crf": 8}, "highest resolution"),
    "noisy": ({}, lambda f: noisy(f, 7), {}, "least noise"),
    "grey": ({}, lambda f: f, {"colour": False, "crf": 8}, "in colour"),
    "branded": ({"crf": 20}, branded, {"crf": 8}, "no logo"),
    "jerky": ({}, lambda f: f[2::5], {"rate": 5, "crf": 8}, "highest rate"),
    "repeated": ({}, lambda f: f[1::3].repeat(3, axis=0), {"crf": 8}, "highest rate"),
    "silent": ({"sound": True}, lambda f: f, {"crf": 0}, "with sound"),
    "sdr": ({"hdr": True}, lambda f: f, {"crf": 0}, "HDR"),
    "cropped": ({}, lambda f: resized(f[:, 12:108, 16:144], (240, 180)), {}, "whole picture"),
    "trimmed": ({}, lambda f: f[12:], {"crf": 8}, "longest"),
}


def on_a_backdrop(frames):
    framed = np.stack([cv2.blur(frame, (15, 15)) for frame in frames])
    framed[:, 12:108, 16:144] = resized(frames, (128, 96))
    return framed


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for seed, (kind, (good, edit, poor, _)) in enumerate(KINDS.items()):
        frames = encode(folder / kind / "b_good.mp4", film(seed, 3, size=LARGE), **good)
        encode(folder / kind / "a_poor.mp4", edit(frames), **poor)
    frames = encode(folder / "backdrop/b_good.mp4", film(25, 3, size=LARGE))
    encode(folder / "backdrop/a_poor.mp4", on_a_backdrop(frames), crf=8)
    encode(folder / "smooth/b_good.mp4", film(26, 8, size=LARGE)[1::2], rate=Fraction(25, 2))
    encode(folder / "smooth/a_poor.mp4", film(26, 4, start=2, size=LARGE))
    encode(folder / "longer/b_good.mp4", film(20, 4, size=LARGE))
    encode(folder / "longer/a_poor.mp4", resized(film(20, 5, size=LARGE), (80, 60)), crf=24)
    encode(folder / "teaser/b_good.mp4", resized(film(21, 8, size=LARGE), (80, 60)))
    encode(folder / "teaser/a_poor.mp4", film(21, 2, start=3, size=LARGE))
    encode(folder / "sound/b_good.mp4", film(22, 3, size=LARGE))
    encode(folder / "sound/a_poor.mp4", resized(film(22, 3, size=LARGE), (80, 60)), sound=True)
    frames = encode(folder / "tie/one.mp4", film(23, 3, size=LARGE), crf=0)
    encode(folder / "tie/other.mp4", frames[..., ::-1], crf=0)
    frames = encode(cut := folder / "truncated/a_poor.mkv", film(24, 5, size=LARGE), crf=8)
    encode(folder / "truncated/b_good.mp4", resized(frames, (120, 90)), crf=20)
    cut.write_bytes(cut.read_bytes()[: int(0.85 * cut.stat().st_size)])
    table = dynkern.duplicates(store=fit(folder, folder / "store"))
    return lambda kind: [row for row in table if f"/{kind}/" in row["path"]]


@pytest.mark.parametrize("kind", KINDS)
def test_the_good_copy_is_kept_and_the_note_says_why(found, kind):
    best, other = found(kind)
    assert "b_good" in best["clip"]
    assert best["note"] in KINDS[kind][-1].split("|")
    assert other["relation"] == ("part" if kind == "trimmed" else "same")


def test_a_sharp_copy_beats_a_slightly_longer_one_which_is_still_needed(found):
    best, other = found("longer")
    assert ("b_good" in best["clip"], other["relation"]) == (True, "overlap")
    assert np.isclose(other["own_seconds"], 1, atol=0.3)


def test_a_shorter_copy_with_more_frames_a_second_is_not_needless(found):
    best, other = found("smooth")
    assert ("b_good" in best["clip"], other["relation"] != "same") == (True, True)
    assert "ahead of the best: highest rate" in other["note"]


def test_a_blurred_backdrop_is_not_more_of_the_picture(found):
    best, other = found("backdrop")
    assert ("b_good" in best["clip"], "on a backdrop" in other["note"]) == (True, True)


def test_a_teaser_is_never_the_best(found):
    best, other = found("teaser")
    assert ("b_good" in best["clip"], best["note"], other["relation"]) == (True, "longest", "part")
    assert "ahead of the best: highest resolution" in other["note"]


def test_a_truncated_file_is_never_the_best(found):
    best, other = found("truncated")
    assert ("b_good" in best["clip"], "damaged" in other["note"]) == (True, True)


def test_sound_that_the_best_lacks_keeps_a_copy_needed(found):
    best, other = found("sound")
    assert ("b_good" in best["clip"], other["relation"], other["own_seconds"]) == (
        True,
        "overlap",
        0,
    )
    assert "sound" in other["note"]


def test_where_the_evidence_does_not_decide_the_note_says_tie(found):
    best, other = found("tie")
    assert (best["note"], other["note"], other["relation"]) == ("tie", "mirrored", "same")
