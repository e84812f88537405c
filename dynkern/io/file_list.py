"""A user's list of stored files, such as the one that the explorer page saves."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dynkern.basics.files import PathLike
from dynkern.basics.limits import MAX_LIST_BYTES
from dynkern.basics.spreadsheet import (
    ONE_COLUMN,
    Line,
    Sheet,
    find_table,
    headings,
    read_sheet,
    refusal,
)
from dynkern.io.lookup import Lookup
from dynkern.store.sources import Sources


class FileList(NamedTuple):
    files: set[int]  # by their numbers in the sources
    unknown: dict[str, str]  # the paths that mean no one stored file, each with the reason


def read_file_list(file: PathLike, sources: Sources) -> FileList:
    """The files in a table's `path` column, or in a plain list of one path a line.

    A path is full, or is a name as `fit` was given it, or starts from the list's own folder or
    from the working directory.
    """
    file, subject = Path(file), f"The list {file}"
    lookup = Lookup(file.parent, sources.paths, sources.names)
    numbers = {path: number for number, path in enumerate(sources.paths)}

    def find(cell: str) -> list[str]:
        here = os.path.realpath(cell)
        meant = {*lookup.find(cell, ""), *lookup.find("", cell), *{here} & numbers.keys()}
        return sorted(meant)

    sheet = read_sheet(file, MAX_LIST_BYTES, subject)
    cells = _path_column(sheet)
    if cells is None:
        cells = [line.cells[0] for line in sheet.lines(ONE_COLUMN)]
        if not any(map(find, cells)):
            raise refusal(subject, "has no column named path. Put that word above the paths.")
    found = FileList(set(), {})
    for cell in filter(None, cells):
        meant = find(cell)
        if len(meant) == 1:
            found.files.add(numbers[meant[0]])
        elif meant:
            found.unknown[cell] = f"could be {' or '.join(meant[:2])}. Give its full path."
        else:
            found.unknown[cell] = "is not among the stored files. Check its path."
    return found


def _path_column(sheet: Sheet) -> list[str] | None:
    sheet = replace(sheet, separators=ONE_COLUMN + sheet.separators)  # a path may hold commas
    _, lines = find_table(sheet, lambda cells: "path" in headings(cells))
    if not lines:
        return None
    header = lines[0].cells
    if headings(header).count("path") > 1:
        raise refusal(sheet.subject, "has two columns named path. Keep one.")
    place = headings(header).index("path")

    def cell(line: Line) -> str:
        if any(line.cells[len(header) :]):
            problem = f"has more cells on line {line.number} than it has columns."
            raise refusal(sheet.subject, f"{problem} Put double quotes around its paths.")
        return line.cells[place] if place < len(line.cells) else ""

    return [cell(line) for line in lines if line.cells != header]
