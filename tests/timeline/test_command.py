"""`dynkern events` on files: its outputs, and its messages."""

import csv
import multiprocessing
import shutil
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from dynkern import InputError, UsageError, events
from dynkern.timeline.camera import files as camera_files
from dynkern.video.writing import write_video
from tests.timeline.street import RATE, empty, found_in, grey, street, wrong_way

AWKWARD = Path(__file__).parents[1] / "data" / "awkward"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    write_video(path := tmp_path_factory.mktemp("camera") / "street.mp4", grey(wrong_way(50)), RATE)
    return path


@pytest.fixture
def camera(recording, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(recording, "street.mp4")


def test_the_command_lists_scores_draws_and_saves(camera, cli):
    result = cli(
        "events", "street.mp4", "--scores", "s.csv", "--save", "out", "-o", "e.png", "-j", 2
    )
    assert (result.status, result.err) == (0, "")
    [row] = result.rows
    assert list(row)[:8] == ["path", "start", "end", "score", "x", "y", "width", "height"]
    start, end = float(row["start"]), float(row["end"])

    scores = list(csv.DictReader(Path("s.csv").read_text().splitlines()))
    assert [(float(s["start"]), float(s["end"])) for s in scores] == [
        (n / 2, n / 2 + 0.5) for n in range(100)
    ]
    best = max(scores, key=lambda step: float(step["score"]))
    assert float(best["score"]) == pytest.approx(float(row["score"]), abs=1e-3)
    assert float(best["start"]) < float(row["peak"]) < float(best["end"])

    with av.open(row["saved"]) as clip:
        assert len(list(clip.decode(video=0))) == pytest.approx((end - start + 3) * RATE, abs=1)
    assert cv2.inRange(cv2.imread("e.png"), (0, 130, 235), (50, 170, 255)).any()  # the box
    assert not Path("dynkern.store").exists()


def test_scores_depend_neither_on_the_jobs_nor_on_the_pieces(tmp_path, monkeypatch):
    frames, files = grey(wrong_way(32)), [tmp_path / "whole.csv", tmp_path / "pieces.csv"]
    events(frames, fps=RATE, jobs=1, scores=files[0])
    monkeypatch.setattr(camera_files, "SHORTEST_PIECE", 1)
    events(frames, fps=RATE, jobs=3, scores=files[1])
    assert files[0].read_text() == files[1].read_text()


def test_files_that_do_not_belong_are_named_and_skipped(camera, cli):
    write_video(Path("larger.mp4"), grey(street(3)).repeat(2, axis=2), RATE)
    write_video(Path("elsewhere.mp4"), grey(street(3, seed=4)), RATE)
    for name in ("empty.mp4", "single_frame.mp4"):
        shutil.copy(AWKWARD / name, name)
    result = cli("events", ".", "gone.mp4", "-j", 1)
    assert result.status == 3
    assert [Path(row["path"]).name for row in result.rows] == ["street.mp4"]
    assert "larger.mp4: has frames of 192x60, but ./street.mp4 has 96x60" in result.err
    assert "elsewhere.mp4: shows another scene than ./street.mp4" in result.err
    assert result.err.count("Skipped") == 5


def test_clips_saved_beside_the_footage_are_not_read_by_the_next_run(camera):
    [first], [second] = (events(".", save="saved", jobs=1) for _ in range(2))
    assert first == second
    assert [str(path) for path in Path("saved").iterdir()] == [first["saved"]]


def test_it_runs_inside_a_daemonic_process(camera, monkeypatch):
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert [row["path"] for row in events("street.mp4")] == ["street.mp4"]


def test_arrays_are_named_and_may_be_in_colour():
    frames = grey(wrong_way())
    [row] = events({"gate": np.stack([frames] * 3, axis=-1) / 255}, fps=RATE)
    assert (row["path"], round(row["start"], -1)) == ("gate", 20)


@pytest.mark.parametrize("seconds", [0.2, 0.6, 3])
def test_short_footage_gives_no_events_and_a_notice(seconds, caplog, tmp_path):
    assert found_in(street(seconds), output=tmp_path / "events.svg") == []
    assert "Give a minute or more" in caplog.text
    assert "0 events in 1 file" in (tmp_path / "events.svg").read_text()


def test_a_low_frame_rate_gets_a_notice(caplog):
    assert events({"trail": grey(empty(2))}, fps=1) == []
    assert "under 4 frames a second, as in trail" in caplog.text


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"sensitivity": 0}, UsageError, "sensitivity is 0"),
        ({"region": (90, 0, 20, 20)}, UsageError, "has frames of 96x60, but region"),
        ({"output": "events.gif"}, UsageError, "End it in .png"),
        ({"normal": "gone.mp4"}, InputError, "No file of normal could be used"),
        ({"normal": np.zeros((30, 5))}, InputError, "No file of normal could be used"),
    ],
)
def test_a_wrong_request_is_explained(options, error, words):
    with pytest.raises(error, match=words):
        found_in(empty(1), **options)


def test_no_output_replaces_an_input(tmp_path):
    for number, frame in enumerate(grey(street(1))):
        cv2.imwrite(str(tmp_path / f"{number:03}.png"), frame)
    with pytest.raises(UsageError, match="would replace an input"):
        events(tmp_path, output=tmp_path / "001.png")
