"""The rows of a label file, by the names of its columns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dynkern.basics.spreadsheet import Line, find_table, headings, read_sheet, refusal

MAX_BYTES = 64 * 2**20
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
    _, lines = find_table(sheet, _is_header)
    if lines:
        header = lines[0].cells
        columns, names = _columns(header), headings(header)
        for position in columns.values():
            if names.count(names[position]) > 1:
                raise refusal(subject, f"has two columns named '{header[position]}'. Keep one.")
        return [_row(subject, line, columns, len(header)) for line in lines if line.cells != header]

    # Two columns in either order, or three in the documented one. Anything else is a guess.
    above, lines = find_table(
        sheet, lambda cells: _filled(cells) > 1 and sum(map(is_clip, cells)) == 1
    )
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


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _columns(cells: list[str]) -> dict[str, int]:
    names, columns = headings(cells), {}
    for column, accepted in _HEADINGS.items():
        if found := [names.index(heading) for heading in accepted if heading in names]:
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
