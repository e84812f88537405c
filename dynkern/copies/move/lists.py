"""The lists that say which files were moved where, by which the moves are undone."""

import csv
import os
import re
import secrets
import time
from collections.abc import Collection, Iterable
from functools import cache
from os.path import lexists
from pathlib import Path, PurePath
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.basics.files import open_whole
from dynkern.basics.limits import MAX_LIST_BYTES
from dynkern.basics.progress import log
from dynkern.basics.spreadsheet import Line, find_table, headings, read_sheet, refusal

PREFIX = "dynkern-moves-"
HEADER = ["from", "to", "best", "sha256"]  # the lists of version 0.2 lack the last column


class Move(NamedTuple):
    """A row of a list. Its paths are full, so that no spreadsheet takes one for a formula."""

    origin: Path
    target: Path  # where the file was put
    keep: str  # the file that made it needless
    digest: str  # empty if the list has none
    place: Path  # where it should be today: `target`, unless the spare folder was renamed

    @property
    def is_lost(self) -> bool:
        return not (lexists(self.place) or lexists(self.origin))

    @property
    def has_two_names(self) -> bool:
        return self.origin.exists() and self.place.exists() and self.origin.samefile(self.place)


def write_list(path: Path, moves: Iterable[Move]) -> None:
    rows = ((move.origin, move.target, move.keep, move.digest) for move in moves)
    with open_whole(path, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])


def new_list(folder: Path) -> Path:
    """A name that no list has, and that sorts after those of earlier seconds."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return folder / f"{PREFIX}{moment}-{secrets.token_hex(3)}.csv"


def read_lists(folder: Path) -> tuple[dict[Path, list[Move]], dict[Path, str]]:
    """A folder's lists, the newest first, and what is wrong with those that cannot be read."""
    lists, faults = {}, {}
    for path in sorted(folder.glob(f"{PREFIX}*.*"), reverse=True):
        try:
            lists[path] = read_list(path)
        except InputError as error:
            faults[path] = str(error)
        except OSError as error:
            faults[path] = f"{path} cannot be read: {error.strerror}."
    stems = {path.stem for path in lists}  # a workbook that was saved beside its list is no fault
    return lists, {path: fault for path, fault in faults.items() if path.stem not in stems}


def read_list(path: Path) -> list[Move]:
    """As it was written, or as a spreadsheet saved it again."""
    subject = f"The list {path}"
    sheet = read_sheet(path, MAX_LIST_BYTES, subject, errors="surrogateescape")
    _, lines = find_table(sheet, lambda cells: {"from", "to"} <= set(headings(cells)))
    if not lines:
        raise refusal(subject, "is not a list of moves. It needs the columns from and to.")
    header = headings(lines[0].cells)
    moves = [_move(subject, header, line) for line in lines if line.cells != lines[0].cells]
    return _found_beside(moves, path.parent.resolve()) if moves else []


def set_aside(paths: Iterable[str]) -> set[str]:
    """Those of these files that were moved aside, going by the lists in the folders above them.

    A wrong yes only leaves a file alone, whereas a wrong no lets a discarded copy replace the kept
    one. So everything below a list that cannot be read counts as moved aside.
    """

    @cache
    def listed(folder: str) -> tuple[_Listed, ...]:
        parent = os.path.dirname(folder)  # noqa: PTH120 (Path is slow, for 100,000 files)
        above = listed(parent) if parent != folder else ()
        lists, faults = read_lists(Path(folder))
        for fault in faults.values():
            log.warning(f"{fault} Until then, all the files in its folder count as moved aside.")
        moves = [move for moves in lists.values() for move in moves]
        places = {str(move.place) for move in moves}
        garbled = {_without_accents(str(move.place)) for move in moves if move.is_lost}
        return (*above, _Listed(places, garbled, bool(faults))) if lists or faults else above

    folders = ((path, os.path.dirname(path)) for path in paths)  # noqa: PTH120
    return {path for path, folder in folders if any(some.has(path) for some in listed(folder))}


def common_folder(files: Collection[PurePath]) -> PurePath:
    """The deepest folder that holds all these files. It is empty if they lie on several drives."""
    first = next(iter(files))
    folders = {file.parent for file in files}
    holding = (top for top in first.parents if all(f.is_relative_to(top) for f in folders))
    return next(holding, type(first)())


class _Listed(NamedTuple):
    places: set[str]
    garbled: set[str]  # of files that are not found, as when a spreadsheet changed the encoding
    everything: bool

    def has(self, path: str) -> bool:
        return self.everything or path in self.places or _without_accents(path) in self.garbled


def _without_accents(path: str) -> str:
    """What is left of a path whichever way its letters beyond ASCII were garbled."""
    return re.sub(r"[?\x80-\U0010ffff]+", "?", path)


def _move(subject: str, header: list[str], line: Line) -> Move:
    row, typed = (dict(zip(header, cells, strict=False)) for cells in (line.cells, line.typed))
    origin, target = row.get("from", ""), row.get("to", "")
    if not all(Path(path).is_absolute() for path in (origin, target)):
        raise refusal(subject, f"needs full paths under from and to on line {line.number}.")
    if typed["to"] != target and (lexists(typed["to"]) or lexists(typed["from"])):
        origin, target = typed["from"], typed["to"]  # the name really ends in a space
    keep, digest = row.get("best", ""), row.get("sha256", "").lower()
    return Move(Path(origin), Path(target), keep, digest, place=Path(target))


def _found_beside(moves: list[Move], folder: Path) -> list[Move]:
    """The moves, with their places in the `folder` that holds their list today.

    A list does not say which part of its paths was the spare folder. But a moved file keeps its
    subfolders, which leaves few choices, and the right one accounts for the most files.
    """

    def place(move: Move, spare: Path) -> Path:
        return folder / move.target.relative_to(spare)

    def keeps_subfolders(move: Move, spare: Path) -> bool:
        below = move.target.parent.relative_to(spare).parts
        return not below or move.origin.parent.parts[-len(below) :] == below

    def accounts_for(spare: Path) -> int:
        return sum(lexists(place(move, spare)) or lexists(move.origin) for move in moves)

    shared = Path(common_folder([move.target for move in moves]))
    if not shared.is_absolute():
        return moves
    choices = [folder] if shared.is_relative_to(folder) else []
    choices += [
        top for top in reversed(shared.parents) if all(keeps_subfolders(m, top) for m in moves)
    ]
    spare = max([*choices, shared], key=accounts_for)
    found = []
    for move in moves:
        beside = place(move, spare)
        # The list alone may have been saved elsewhere, even among the videos.
        is_elsewhere = beside == move.origin or (not lexists(beside) and lexists(move.target))
        found.append(move if is_elsewhere else move._replace(place=beside))
    return found
