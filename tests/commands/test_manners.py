"""Exit statuses, messages, and users' text."""

import io
import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest

import dynkern
from dynkern.commands.shell.main import dynkern as group
from tests.support import COMMAND, finish, spawn, wave


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("list --store nowhere", 1, "Run `dynkern fit"),
        ("list --store clips/down/0.npy", 1, "not a whole dynkern export"),
        ("fit clips --size big", 2, "as in 64x48"),
        ("fit clips --size 9000x9000 --store s", 2, "at most 307,200 pixels"),
        ("fit clips --order 1000000 --store s", 2, "from 1 to 100"),
        ("fit clips --stride 5 --store s", 2, "needs --split windows"),
        ("fit clips --shard 4/3", 2, "I from 1 to N"),
        ("fit clips --no-center", 1, "fitted with --center"),
        ("gram --kernel martin --lambda 0.5", 2, "no use for --lambda"),
        ("gram -o m.xlsx", 2, ".csv or .npy"),
        ("gram -o no/m.csv", 1, "no folder no"),
        ("gram --kernel trace --weight nothing.png", 1, "nothing.png: No such file"),
        ("gram --kernel trace --weight clips/down/0.npy", 2, "has shape (40, 12, 16)"),
        ("embed --lambda 1", 2, "name the kernel with --kernel"),
        ("classify", 2, "--labels is missing"),
        ("remove", 2, "--missing"),
        ("synth other.mp4", 1, "not a stored clip"),
        ("synth clips/down/0.npy -o clips/down/0.npy", 2, "would replace an input"),
        ("gram -o clips/down/0.npy", 2, "would replace an input"),
        ("embed --labels l.csv -o l.csv", 2, "would replace an input"),
        ("remove clips --store=", 2, "--store is empty"),
        ("gram --kernel nonlinear --base linear --width 3", 2, "no use for --width"),
        ("grm", 2, "gram"),
    ],
)
def test_an_error_is_one_line_with_a_remedy(waves, cli, line, status, words):
    result = cli(*line.split())
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert words in result.err


@pytest.mark.parametrize("state", ["empty", "one", "identical"])
def test_a_store_with_nothing_to_compare_is_explained(waves, cli, state):
    dynkern.remove("clips")
    for number in range({"empty": 0, "one": 1, "identical": 4}[state]):
        Path(f"c/{number % 2}").mkdir(parents=True, exist_ok=True)
        shutil.copy("clips/down/0.npy", f"c/{number % 2}/{number}.npy")
    cli("fit", "c")
    for line in ("embed", "cluster", "evaluate --labels folders"):
        result = cli(*line.split())
        assert result.status in (1, 2)
        assert result.err.count("\n") == 1
        assert "has a fault" not in result.err
    for line in ("heatmap --sort cluster", "explore", "gram"):
        assert cli(*line.split()).status == (1 if state == "empty" else 0)


def test_a_bad_file_is_named_and_the_rest_are_fitted(waves, cli, monkeypatch):
    Path("broken.mp4").write_text("<html>")
    np.save("good.npy", wave(seed=5))
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b"broken.mp4\r\n\r\ngood.npy\r\n"))
    )
    result = cli("fit", "-", "absent.avi")
    assert result.status == 3
    assert "Skipped broken.mp4" in result.err
    assert "Skipped absent.avi: does not exist" in result.err
    assert cli("list").rows[-1]["clip"] == "good.npy"


ODD = ["=cmd().npy", "[red]$x^$.npy", "a\nb\r.npy", "e\x1b[2J.npy", os.fsdecode(b"\xff.npy")]


def test_names_stay_text(waves, cli):
    for seed, name in enumerate(ODD):
        np.save(name, wave(seed=seed + 20))
    assert cli("fit", *ODD).status == 0
    assert set(ODD) <= {row["clip"] for row in json.loads(cli("list", "--format", "json").out)}
    in_csv = {row["clip"] for row in cli("list").rows}
    assert {"'=cmd().npy", "a\nb\r.npy", "\\xff.npy"} <= in_csv
    table = cli("list", "--format", "table").out
    assert len(table.splitlines()) == 18
    assert "e\\x1b[2J.npy" in table
    assert "[red]$x^$.npy" in table
    for line in ("export all.h5", "gram -o m.h5", "gram -o m.npz", "gram -o m.csv", "heatmap"):
        assert cli(*line.split()).status == 0
    assert cli("remove", *ODD).out == "Removed 5 clips.\n"


def test_every_command_can_print_for_a_script(waves, cli):
    assert [name for name in group.commands if "--format" not in cli(name, "--help").out] == []
    assert cli("remove", "clips/down", "--format", "csv").rows == [{"clips": "4"}]
    assert json.loads(cli("check", "--format", "json").out) == [{"clips": 8, "repaired": 0}]
    [row] = cli("fit", "clips/quick", "absent.mp4", "--format", "csv").rows
    assert (row["files"], row["unchanged"], row["skipped"]) == ("0", "4", "1")


def test_a_closed_pipe_is_quiet(waves):
    read, write = os.pipe()
    os.close(read)
    result = finish(spawn("list", stdout=write))
    os.close(write)
    assert (result.status, result.err) == (0, "")


def test_a_closed_stderr_does_not_stop_the_work(waves):
    np.save("clips/new.npy", wave(seed=5))
    read, write = os.pipe()
    os.close(read)
    process = spawn("fit", "absent.mp4", "clips", stdout=write, stderr=write)
    os.close(write)
    assert finish(process).status == 3
    assert len(dynkern.list_clips()) == 13


@pytest.mark.parametrize("closed", [(1,), (0, 1, 2)])
def test_streams_that_were_never_open_are_no_fault(waves, closed):
    result = finish(spawn("list", preexec_fn=lambda: [os.close(number) for number in closed]))
    assert (result.status, result.err) == (0, "")


def test_a_pipe_gets_utf_8_whatever_the_code_page(waves):
    Path("clips/down/0.npy").rename("海.npy")
    dynkern.relocate("clips/down/0.npy", "海.npy")
    out = subprocess.check_output(
        [*COMMAND, "list"], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "海.npy".encode() in out


@pytest.mark.parametrize("form", ["csv", "table"])
def test_remove_takes_names_as_list_printed_them(waves, cli, form):
    for number, name in enumerate(ODD[:4]):
        Path(f"clips/down/{number}.npy").rename(name)
        dynkern.relocate(f"clips/down/{number}.npy", name)
    Path("clips/quick/0.npy").rename(ODD[4])
    dynkern.relocate("clips/quick/0.npy", ODD[4])
    listed = cli("list", "--format", form)
    names = (
        [row["clip"] for row in listed.rows]
        if form == "csv"
        else [line.split()[0] for line in listed.out.splitlines()[1:]]
    )
    assert (
        cli("remove", *(name for name in names if "clips/" not in name)).out == "Removed 5 clips.\n"
    )


def test_no_output_replaces_a_frame_of_a_sequence(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("seq").mkdir()
    for number, frame in enumerate(wave(frames=10)):
        cv2.imwrite(f"seq/f{number:03}.png", (255 * frame).astype(np.uint8))
    cli("fit", "seq", "--models", "blend")
    Path("link.png").symlink_to("seq/f002.png")
    for output in ("seq/f001.png", "link.png"):
        assert "would replace an input" in cli("heatmap", "-o", output).err
    assert cli("heatmap", "-o", "seq/heatmap.png").status == 0


def test_a_terminal_gets_a_table_and_a_bar(waves):
    leader, follower = pty.openpty()
    command = [*COMMAND, "gram", "--kernel", "martin", "--distance"]
    terminal = {"stdout": follower, "stderr": follower, "env": os.environ | {"TERM": "xterm"}}
    process, shown = subprocess.Popen(command, **terminal), b""
    os.close(follower)
    with suppress(OSError):
        while chunk := os.read(leader, 4096):
            shown += chunk
    os.close(leader)
    assert process.wait() == 0
    assert b"Comparing" in shown
    assert b" 1  clips/across/0.npy  " in shown


def test_the_store_comes_from_the_environment(waves, cli, monkeypatch):
    Path("dynkern.store").rename("elsewhere")
    monkeypatch.setenv("DYNKERN_STORE", "elsewhere")
    assert list(cli("list").rows[0])[:6] == ["clip", "path", "start", "end", "frames", "order"]


def test_completion_and_version(cli):
    words = {"_DYNKERN_COMPLETE": "bash_complete", "COMP_WORDS": "dynkern gram --kernel ma"}
    offered = subprocess.check_output(COMMAND, env=os.environ | words | {"COMP_CWORD": "3"})
    assert offered.split() == [b"plain,martin"]
    assert cli("--version").out == f"dynkern {dynkern.__version__}\n"
