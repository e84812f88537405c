"""Where a CSV file of a series has its numbers: the separator, the header and the first row."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

from dynkern.basics.errors import InputError
from dynkern.basics.spreadsheet import ONE_COLUMN, Line, Sheet, refusal
from dynkern.video.readers.cells import CellKind, decimal_mark, kind_of

LAYOUT_LINES = 200  # at the top, from which the layout is judged
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+([eE][-+]?\d+)?)?")


@dataclass(frozen=True)
class Layout:
    separator: str
    mark: str  # of decimals
    first: int  # the number of the first line of data
    kinds: tuple[CellKind, ...]  # of the columns
    headers: list[list[str]]  # the lines above it that have a cell for each column

    def name(self, column: int) -> str:
        heading = self.headers[0][column] if self.headers else ""
        return f"column '{heading}'" if heading else f"column {column + 1}"


def find_layout(sheet: Sheet) -> Layout:
    separator = _separator(sheet)
    lines = list(islice(sheet.lines(separator), LAYOUT_LINES))
    patterns = [_kinds(line) for line in lines]
    counted = Counter(kinds for kinds in reversed(patterns) if CellKind.NUMBER in kinds)
    if not counted:
        raise refusal("", "has no column of numbers. Give a table with one row for each step.")
    usual = counted.most_common(1)[0][0]
    start = next(i for i, kinds in enumerate(patterns) if _numeric(kinds) == _numeric(usual))
    while start and _is_data(patterns[start - 1], usual):  # faulty rows, which will be reported
        start -= 1
    if len(lines) > start + 1 and _counts_columns(lines[start], lines[start + 1]):
        start += 1
    kinds = tuple(map(_kind_of_column, zip_longest(*patterns[start:], fillvalue=CellKind.EMPTY)))
    last = max(_numeric(usual))
    headers = [
        [*line.cells, *[""] * len(kinds)]
        for line, own in zip(lines[:start], patterns, strict=False)
        if len(own) > last
    ]
    headers = headers if last else headers[-1:]  # above one column, a title looks like a header
    mark = decimal_mark(lines[start:], separator)
    return Layout(separator, mark, lines[start].number, kinds, headers)


def _separator(sheet: Sheet) -> str:
    if len(sheet.separators) == 1:
        return sheet.separators
    # A comma or a space may also stand inside a number, so the other separators come first.
    for separator in ";\t|":
        if _separates_numbers(sheet, separator):
            return separator
    if _separates_numbers(sheet, ","):
        return ONE_COLUMN if _has_decimal_commas(sheet) else ","
    return " " if _separates_numbers(sheet, " ") and _is_spaced(sheet) else ","


def _separates_numbers(sheet: Sheet, separator: str) -> bool:
    """Does it cut a good share of the lines with digits, and leave a number among the parts?"""
    with suppress(InputError):  # a wrong separator can leave a quote open
        lines = [line.cells for line in islice(sheet.lines(separator), LAYOUT_LINES)]
        lines = [parts for parts in lines if any(re.search(r"\d", part) for part in parts)]
        cut = sum(len(parts) > 1 and CellKind.NUMBER in map(kind_of, parts) for parts in lines)
        return 3 * cut > len(lines)
    return False


def _is_spaced(sheet: Sheet) -> bool:
    """As numpy.savetxt writes, unlike one column of values with units or parted thousands."""
    last = list(islice(sheet.lines(" "), LAYOUT_LINES))[-1].cells
    whole = kind_of(" ".join(last)) is CellKind.NUMBER
    return not whole and all(kind_of(cell) is CellKind.NUMBER for cell in last)


def _has_decimal_commas(sheet: Sheet) -> bool:
    """Is `1,5` one number rather than two? A header tells, and so does a line without a comma."""
    lines = list(islice(sheet.lines(","), LAYOUT_LINES))
    rows = [line for line in lines if CellKind.NUMBER in _kinds(line)[:1]]
    if not rows or not all(_DECIMAL_COMMA.fullmatch(",".join(line.cells)) for line in rows):
        return False
    if above := [line for line in lines if line.number < rows[0].number]:
        return len(above[-1].cells) == 1
    if any(len(line.cells) == 1 or re.match(r"0\d", line.cells[1]) for line in rows):
        return True
    raise refusal(
        "",
        f"has {','.join(rows[0].cells)} on line {rows[0].number}, which may be one number or two. "
        "Add a header line that names each column.",
    )


def _kinds(line: Line) -> tuple[CellKind, ...]:
    kinds = list(map(kind_of, line.cells))
    while kinds[-1] is CellKind.EMPTY:
        kinds.pop()
    return tuple(kinds)


def _numeric(kinds: tuple[CellKind, ...]) -> set[int]:
    return {column for column, kind in enumerate(kinds) if kind is CellKind.NUMBER}


def _is_data(kinds: tuple[CellKind, ...], usual: tuple[CellKind, ...]) -> bool:
    """Has the line a value where rows have numbers, and no word where they have their times?"""
    met = list(zip(usual, kinds, strict=False))
    if (CellKind.TIME, CellKind.TEXT) in met:
        return False
    found = Counter(own for kind, own in met if kind is CellKind.NUMBER)
    values = found[CellKind.NUMBER] + found[CellKind.FAULTY]
    return values >= max(found[CellKind.TEXT], 1) or (CellKind.TIME, CellKind.TIME) in met


def _counts_columns(line: Line, below: Line) -> bool:
    """Is it the header 0, 1, 2 ... that pandas gives to columns without names?"""
    indexed = not line.cells[0]
    names = line.cells[indexed:]
    if names != [str(column) for column in range(len(names))]:
        return False
    return indexed or (len(names) > 2 and not all(cell.isdigit() for cell in below.cells))


def _kind_of_column(cells: tuple[CellKind, ...]) -> CellKind:
    """A column that is mostly numbers, or should be, must be numbers throughout."""
    counts = Counter(CellKind.NUMBER if kind is CellKind.FAULTY else kind for kind in cells)
    del counts[CellKind.EMPTY]
    if 4 * counts[CellKind.NUMBER] > counts.total():
        return CellKind.NUMBER
    return counts.most_common(1)[0][0] if counts else CellKind.EMPTY
