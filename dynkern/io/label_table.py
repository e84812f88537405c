"""The rows of a label file, however a spreadsheet laid them out."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.basics.text import printable

MAX_BYTES = 64 * 2**20
_DELIMITERS = ",;\t|"
_TOP = 30  # rows that are searched for the header
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LAYOUT = "Start it with the header path,label or path,label,group."

# The headings that each column may have, the preferred first.
_HEADINGS = {
    "clip": ("clip",),
    "path": ("path", "filepath", "file", "filename", "video"),
    "label": ("label", "labels", "class", "category"),
    "group": ("group", "groups"),
}

Lines = list[tuple[int, list[str]]]  # each row that is not empty, with its line number


@dataclass(frozen=True)
class Row:
    line: int
    clip: str = ""
    path: str = ""
    label: str = ""
    group: str = ""


def read_rows(file: Path, is_clip: Callable[[str], bool]) -> list[Row]:
    """The rows of `file`. Where it has no header, `is_clip` finds the column of paths."""
    text = _text(file)
    if not text.strip():
        raise refusal(file, f"is empty. {_LAYOUT}")
    delimiters = _DELIMITERS
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        delimiters, text = stated[1], text[stated.end() :]
    tables = []
    for delimiter in delimiters:
        lines, closed = _split(file, text, delimiter)
        tables.append(lines if closed else [])
        for position, (_, cells) in enumerate(lines[:_TOP]):
            columns = _columns(cells)
            if "label" in columns and columns.keys() & {"clip", "path"}:
                _check_header(file, cells, columns)
                if not closed:
                    raise refusal(file, f"never closes a quote on line {lines[-1][0]}. Close it.")
                body = [line for line in lines[position + 1 :] if line[1] != cells]
                return _rows(file, body, columns, len(cells))
    return _headless_rows(file, tables, is_clip)


def refusal(file: Path, reason: str) -> InputError:
    return InputError(printable(f"The label file {file} {reason}"))


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise refusal(
            file, f"cannot be read: {error.strerror}. Give a CSV file, or the word folders."
        ) from error
    if len(content) > MAX_BYTES:
        raise refusal(file, f"is over {MAX_BYTES // 2**20} MB. Give a CSV file of path,label.")
    if content.startswith(_WORKBOOKS):
        raise refusal(file, "is a workbook, not a CSV file. Save it as CSV UTF-8.")
    if b"\0" in content:
        raise refusal(file, "is UTF-16 or not text at all. Save it as CSV UTF-8.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise refusal(file, f"is not UTF-8 (line {line}). Save it as CSV UTF-8.") from error


def _split(file: Path, text: str, delimiter: str) -> tuple[Lines, bool]:
    """The rows, and whether every quote is closed: an open one swallows a line added last."""
    stream = io.StringIO(f"{text}\nend", newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    lines, number = [], 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                lines.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        reason = f"is not CSV at line {number}: {error}. Look for a quote that is not closed."
        raise refusal(file, reason) from error
    return (lines[:-1], True) if lines[-1][1] == ["end"] else (lines, False)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _columns(cells: list[str]) -> dict[str, int]:
    headings = [_heading(cell) for cell in cells]
    columns = {}
    for column, accepted in _HEADINGS.items():
        if found := [headings.index(heading) for heading in accepted if heading in headings]:
            columns[column] = found[0]
    return columns


def _check_header(file: Path, cells: list[str], columns: dict[str, int]) -> None:
    headings = [_heading(cell) for cell in cells]
    for position in columns.values():
        if headings.count(headings[position]) > 1:
            raise refusal(file, f"has two columns named '{cells[position]}'. Keep one.")


def _rows(file: Path, lines: Lines, columns: dict[str, int], width: int) -> list[Row]:
    rows = []
    for number, cells in lines:
        if any(cells[width:]):
            raise refusal(
                file,
                f"has more cells on line {number} than it has columns. "
                "Put double quotes around a path or label that holds the separator.",
            )
        values = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        rows.append(Row(number, **values))
    return rows


def _headless_rows(file: Path, tables: list[Lines], is_clip: Callable[[str], bool]) -> list[Row]:
    """Rows in the documented order, or two columns in either order. Anything else is a guess."""
    for lines in tables:
        for position, (_, cells) in enumerate(lines[:_TOP]):
            filled = [at for at, cell in enumerate(cells) if cell]
            paths = [at for at in filled if is_clip(cells[at])]
            if len(paths) != 1 or len(filled) < 2:
                continue
            above = [line for line in lines[:position] if sum(map(bool, line[1])) > 1]
            if any(_columns(cells) for _, cells in above):
                break  # a header that lacks a column
            others = [at for at in filled if at != paths[0]]
            if len(filled) == 2 or (len(filled) == 3 and paths[0] == filled[0] and not above):
                columns = dict(zip(("path", "label", "group"), paths + others, strict=False))
                return _rows(file, above + lines[position:], columns, len(cells))
            break
    raise refusal(file, f"has no header that names a path column and a label column. {_LAYOUT}")
