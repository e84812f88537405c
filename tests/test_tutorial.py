"""The commands of the tutorial and the README run, and print what those pages show."""

import re
import shlex
import subprocess

import pytest

from tests.support import ROOT


def steps(page):
    """Each command with the lines below it."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [step.splitlines() for block in blocks for step in f"\n{block}".split("\n$ ")[1:]]


def cells(line):
    words = line.replace(",", " ").replace('"', " ").split()
    return [float(word) if re.fullmatch(r"[\d.]+\d", word) else word for word in words]


def is_shown(line, printed):
    """Is it one of the printed lines, but for columns left out and small errors?"""
    wanted = [pytest.approx(c, abs=0.15) if isinstance(c, float) else c for c in cells(line)]
    rows = (iter(cells(row)) for row in printed.splitlines())
    return any(all(cell in row for cell in wanted) for row in rows)


@pytest.mark.parametrize("page", ["docs/tutorial.md", "README.md"])
def test_the_commands_print_what_is_shown(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    assert len(steps(page)) > 4
    for command, *shown in steps(page):
        program, *arguments = shlex.split(command, comments=True)
        if program == "dynkern":
            result = cli(*arguments)
            assert result.status == 0, (command, result.err)
            printed = result.out + result.err
        else:
            printed = subprocess.check_output([program, *arguments], text=True)
        assert [line for line in shown if not is_shown(line, printed)] == [], (command, printed)
