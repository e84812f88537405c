"""A camera that is remembered from run to run."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
import pytest

from dynkern import InputError, events
from dynkern.basics.workspace import workspace
from dynkern.timeline.usual.baseline import open_baseline
from dynkern.video.writing import write_video
from tests.timeline.street import RATE, cross, empty, grey, street, texture

pytestmark = pytest.mark.usefixtures("on_threads")
FIXTURE = Path(__file__).parents[1] / "data" / "format-1.baseline"


@pytest.fixture(autouse=True)
def _camera(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("camera").mkdir()


def yard(at=3, speed=3, seed=0):
    frames = empty(10, seed)
    cross(frames, at, speed, texture(1, 12, 8))
    return grey(frames)


def night(day, frames):
    write_video(path := Path(f"camera/202401{day:02}_220000.mp4"), frames, RATE)
    return str(path)


def run(paths="camera", **options):
    return events(paths, baseline="yard.baseline", fps=RATE, jobs=1, **options)


def paths_of(rows):
    return [row["path"] for row in rows]


def test_a_run_reports_only_new_files_and_an_event_never_becomes_usual():
    for day in (1, 2, 3):
        path = night(day, yard())
        assert paths_of(run()) == [path]
    Path("camera").rename("moved")
    assert run("moved") == []
    with open_baseline(Path("yard.baseline")) as baseline:
        assert (baseline.usual.covered_steps.max(), len(baseline.usual.sample.cells)) == (0, 0)
        assert 15 < baseline.usual.seconds < 19  # three times 6 s, and the older count for less


def test_a_saved_event_that_is_called_normal_excuses_its_like_and_nothing_else(cli):
    night(1, yard()[:, :59, :95])  # its clip will have even sides
    [row] = events("camera", save="clips", jobs=1)
    assert len(run(yard()[:, :59, :95])) == 1
    taught = cli("events", "--baseline", "yard.baseline", "--normal", row["saved"], "-j", 1)
    assert (taught.status, taught.rows) == (0, [])
    assert cli("events", "--baseline", "yard.baseline").status == 2
    assert run(yard(at=4.2)[:, :59, :95]) == []
    assert len(run(yard(speed=-3)[:, :59, :95])) == 1


def test_the_stored_baseline_knows_its_street_and_what_it_has_seen():
    """It was made from `grey(street(30))`. Never make it again: add another."""
    shutil.copy(FIXTURE, "yard.baseline")
    with open_baseline(Path("yard.baseline")) as baseline:
        assert (baseline.usual.seconds, len(baseline.seen)) == (30, 1)
    assert run(grey(street(8))) == []
    [row] = run(grey(street(8)[::-1]))
    assert row["reason"] == "direction"


def test_an_odd_thing_in_a_busy_scene_can_be_called_normal():
    shutil.copy(FIXTURE, "yard.baseline")
    assert len(run(yard(at=1, speed=4.5))) == 1
    assert run(yard(at=3, speed=4.5), normal=yard(at=2, speed=4.5)) == []
    assert len(run(yard(speed=-1.6))) == 1


@pytest.mark.parametrize(
    ("frames", "options", "words"),
    [
        (yard(seed=3)[:30], {}, "is of another camera: 0 shows another scene"),
        (yard()[:5, :48], {}, "its frames are 96x60, but 0 has 96x48"),
        (yard()[:5], {"region": (0, 0, 48, 48)}, "watches the region 0,0,96,60"),
    ],
    ids=["scene", "size", "region"],
)
def test_another_camera_is_refused_and_changes_nothing(frames, options, words):
    shutil.copy(FIXTURE, "yard.baseline")
    with pytest.raises(InputError, match=words):
        run(frames, **options)
    assert Path("yard.baseline").read_bytes() == FIXTURE.read_bytes()


def test_a_damaged_foreign_or_newer_baseline_is_refused_and_kept():
    flipped = bytearray(FIXTURE.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    np.savez("newer.npz", header=json.dumps({"kind": "dynkern baseline", "format": 2}))
    for content, words in [
        (flipped, "is damaged"),
        (b"my notes", "is not a baseline"),
        (Path("newer.npz").read_bytes(), "has format 2"),
    ]:
        Path("yard.baseline").write_bytes(content)
        with pytest.raises(InputError, match=words):
            run(yard())
        assert Path("yard.baseline").read_bytes() == content


def test_two_runs_at_once_report_an_event_once():
    night(1, yard())
    with ThreadPoolExecutor(2) as pool:
        assert sorted(map(len, pool.map(run, ["camera"] * 2))) == [0, 1]


def test_a_run_that_fails_to_write_is_repeated(monkeypatch):
    path = night(1, yard())
    with monkeypatch.context() as broken:
        broken.setattr("dynkern.render.events.outputs.save_csv", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(scores="scores.csv")
    assert paths_of(run()) == [path]


def test_a_file_that_is_being_written_waits(caplog):
    path = Path(night(1, yard()))
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])  # an MP4 gets its index last
    rows = run()
    assert (rows, rows.skipped) == ([], {})
    assert "is still being written" in caplog.text
    os.utime(path, (0, 0))
    assert list(run().skipped) == [str(path)]  # it was abandoned
    path.write_bytes(whole)
    if sys.platform == "linux":
        with path.open("ab"):
            assert run() == []
    assert paths_of(run()) == [str(path)]


def test_a_stream_that_grows_after_it_was_read_reports_only_its_new_events():
    write_video(Path("both.mp4"), np.vstack([yard(), yard(at=5)]), RATE)
    with av.open("both.mp4") as both, av.open("both.ts", "w") as stream:
        copy = stream.add_stream_from_template(both.streams.video[0])
        for packet in (packet for packet in both.demux() if packet.size):
            packet.stream = copy
            stream.mux(packet)
    whole, path = Path("both.ts").read_bytes(), Path("camera/live.ts")
    for size, start in [(len(whole) * 6 // 10 // 188 * 188, 3), (len(whole), 15)]:
        path.write_bytes(whole[:size])
        os.utime(path, (0, 0))
        assert [row["start"] for row in run()] == [start]


def test_the_working_files_of_a_killed_run_go_with_the_next_but_a_live_runs_stay(tmp_path):
    dying = (
        "import os, pathlib; from dynkern.basics.workspace import workspace\n"
        "with workspace(pathlib.Path('camera')) as f: (f / 'part').touch(); os._exit(9)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.run([sys.executable, "-c", dying], env=environment).returncode == 9
    assert len(list(Path("camera").glob("*/part"))) == 1
    with workspace(Path("camera")) as live:
        with workspace(Path("camera")):
            assert live.is_dir()
        assert not list(Path("camera").glob("*/part"))
    assert not list(Path("camera").iterdir())
