"""The rows of a label file, by the names of its columns."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.basics.spreadsheet import Line, Sheet, read_sheet, refusal

MAX_BYTES = 64 * 2**20
_TOP = 30  # lines that are searched for the start of the table
# The headings that each column may have, the preferred first.
_HEADINGS = {
    "clip": ("clip",),
    "path": ("path", "filepath", "file", "filename", "video"),
    "label": ("label", "labels", "class", "category"),
    "group": ("group", "groups"),
    "split": ("split",),
}


@dataclass(frozen=True)
class Row:
    line: int
    clip: str = ""
    path: str = ""
    label: str = ""
    group: str = ""
    split: str = ""


def read_rows(file: Path, subject: str, is_clip: Callable[[str], bool]) -> list[Row]:
    """The rows of `file`. Where it has no header, `is_clip` finds the column of paths."""
    sheet = read_sheet(file, MAX_BYTES, subject)
    _, lines = _cut(sheet, _is_header)
    if lines:
        header = lines[0].cells
        columns, headings = _columns(header), _headings(header)
        for position in columns.values():
            if headings.count(headings[position]) > 1:
                raise refusal(subject, f"has two columns named '{header[position]}'. Keep one.")
        return [_row(subject, line, columns, len(header)) for line in lines if line.cells != header]

    # Two columns in either order, or three in the documented one. Anything else is a guess.
    above, lines = _cut(sheet, lambda cells: _filled(cells) > 1 and sum(map(is_clip, cells)) == 1)
    above = [line for line in above if _filled(line.cells) > 1]
    first = lines[0].cells if lines else []
    filled = [at for at, cell in enumerate(first) if cell]
    order = sorted(filled, key=lambda at: not is_clip(first[at]))
    is_plain = len(filled) == 2 or (len(filled) == 3 and order == filled and not above)
    if not is_plain or any(_columns(line.cells) for line in above):
        raise refusal(
            subject,
            "has no header that names a path column and a label column. "
            "Start it with the header path,label or path,label,group.",
        )
    columns = dict(zip(("path", "label", "group"), order, strict=False))
    return [_row(subject, line, columns, len(first)) for line in above + lines]


def _cut(sheet: Sheet, starts: Callable[[list[str]], bool]) -> tuple[list[Line], list[Line]]:
    """The lines above one that `starts` the table, and the rest, by the separator that has one."""
    for separator in sheet.separators:
        top: list[Line] = []
        with suppress(InputError):  # the wrong separator can leave a quote open
            top.extend(islice(sheet.lines(separator), _TOP))
        for position, line in enumerate(top):
            if starts(line.cells):
                return top[:position], list(sheet.lines(separator))[position:]
    return [], []


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _headings(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]


def _columns(cells: list[str]) -> dict[str, int]:
    headings, columns = _headings(cells), {}
    for column, accepted in _HEADINGS.items():
        if found := [headings.index(heading) for heading in accepted if heading in headings]:
            columns[column] = found[0]
    return columns


def _is_header(cells: list[str]) -> bool:
    columns = _columns(cells)
    return "label" in columns and ("clip" in columns or "path" in columns)


def _row(subject: str, line: Line, columns: dict[str, int], width: int) -> Row:
    if any(line.cells[width:]):
        raise refusal(
            subject,
            f"has more cells on line {line.number} than it has columns. "
            "Put double quotes around a path or label that holds the separator.",
        )
    cells = {name: line.cells[at] for name, at in columns.items() if at < len(line.cells)}
    return Row(line.number, **cells)
