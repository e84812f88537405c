"""The lists that say which files were moved where, by which the moves are undone."""

import csv
import os
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TextIO

from dynkern.basics.errors import InputError
from dynkern.basics.files import whole_file

PATTERN = "dynkern-moves-*.csv"
HEADER = ["from", "to", "best"]


class Move(NamedTuple):
    """Full paths, which no spreadsheet can take for a formula."""

    origin: str
    target: str
    best: str  # the file that made it needless


def new_list(folder: Path) -> Path:
    """A name that no list has, and that sorts after those of earlier seconds."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return folder / PATTERN.replace("*", f"{moment}-{secrets.token_hex(3)}")


def lists_in(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder.glob(PATTERN), reverse=True)


def write_list(path: Path, moves: Iterable[Move]) -> None:
    with whole_file(path) as temporary, _open(temporary, "w") as file:
        csv.writer(file).writerows([HEADER, *moves])


def read_list(path: Path) -> list[Move]:
    with suppress(csv.Error), _open(path, "r") as file:
        rows = [row for row in csv.reader(file) if any(row)]
        if rows[:1] == [HEADER] and all(_are_paths(row) for row in rows[1:]):
            return [Move(*row) for row in rows[1:]]
    raise InputError(f"{path} is not a list of moves. It needs full paths under from,to,best.")


def set_aside(paths: Iterable[str]) -> set[str]:
    """Those of these files that a list in a folder above them says were moved there."""

    @cache
    def listed(folder: str) -> tuple[set[str], ...]:
        parent = os.path.dirname(folder)  # noqa: PTH120 (Path is slow, for 100,000 files)
        found = listed(parent) if parent != folder else ()
        for path in lists_in(Path(folder)):
            with suppress(OSError, InputError):
                found += ({move.target for move in read_list(path)},)
        return found

    folders = ((path, os.path.dirname(path)) for path in paths)  # noqa: PTH120
    return {path for path, folder in folders if any(path in moved for moved in listed(folder))}


def _are_paths(row: list[str]) -> bool:
    return len(row) == len(HEADER) and all(Path(c).is_absolute() and "\0" not in c for c in row)


def _open(path: Path, mode: str) -> TextIO:
    """A name keeps its very bytes, and a list that a spreadsheet saved may begin with a mark."""
    encoding = "utf-8" if mode == "w" else "utf-8-sig"
    return path.open(mode, encoding=encoding, errors="surrogateescape", newline="")  # type: ignore[return-value]
