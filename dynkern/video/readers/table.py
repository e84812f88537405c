"""A series from a CSV file: one row for each step, and one column for each feature."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.spreadsheet import Line, read_sheet, refusal
from dynkern.video.readers.cells import CellKind, kind_of, number
from dynkern.video.readers.layout import Layout, find_layout

MAX_BYTES = 64 * 2**20
# Headings, with or without a unit: "Time (s)", "t_ms". T may be a temperature, and must rise.
_UNIT = r"(\W*[(\[].*|[\W_]+(in[\W_])?([mµun]?s|sec|seconds|min|h|utc|no|number))?\W*"
_SURELY_TIME = re.compile(rf"\W*(time[\W_]?(stamp|step)?|date([\W_]?time)?){_UNIT}", re.IGNORECASE)
_MAYBE_TIME = re.compile(
    rf"\W*(t|ts|n|i|id|idx|index|no|row|step|frame|sample|seconds?|sec|ms|elapsed|epoch|day|year"
    rf"|unnamed: 0|){_UNIT}",
    re.IGNORECASE,
)
_FEWEST_ROWS = 5  # Fewer rows may rise evenly by chance.


def read_series(path: str) -> np.ndarray:
    """The features (T, d). Columns of times, row numbers or words are left out."""
    sheet = read_sheet(Path(path), MAX_BYTES)
    layout = find_layout(sheet)
    columns = [column for column, kind in enumerate(layout.kinds) if kind is CellKind.NUMBER]
    values, line_numbers, first = array("d"), array("q"), None
    for line in _rows(sheet.lines(layout.separator), layout):
        values.extend(_value(line, column, layout) for column in columns)
        line_numbers.append(line.number)
        first = first or line
    if not first or len(line_numbers) < 2:
        raise refusal("", "has only one row of numbers. Give one row for each step of time.")
    _check_dates(first, line, layout)
    table = np.reshape(values, (len(line_numbers), -1))
    kept = [
        place
        for place, column in enumerate(columns)
        if not _is_clock(table[:, place], column, layout, line_numbers)
    ]
    if not kept:
        raise refusal("", "has only times or row numbers. Add a column of values.")
    return table[:, kept]


def _rows(lines: Iterator[Line], layout: Layout) -> Iterator[Line]:
    """The lines of data, padded to the layout's width. Notes below the last are passed over."""
    note, width = None, len(layout.kinds)
    times = [column for column, kind in enumerate(layout.kinds) if kind is CellKind.TIME]
    for line in (line for line in lines if line.number >= layout.first):
        if all(kind_of(cell) in (CellKind.TEXT, CellKind.EMPTY) for cell in line.cells):
            note = note or line
            continue
        if note:
            raise refusal(
                "",
                f"has '{next(filter(None, note.cells))}' on line {note.number}, amid the numbers. "
                "Remove that line, and keep one series in each file.",
            )
        if any(line.cells[width:]):
            raise refusal("", f"has more cells on line {line.number} than above. Remove them.")
        line.cells.extend([""] * (width - len(line.cells)))
        for column in times:
            if kind_of(line.cells[column]) is not CellKind.TIME:
                raise _bad_cell(line, column, layout, "a date or time")
        yield line


def _value(line: Line, column: int, layout: Layout) -> float:
    value = number(line.cells[column], layout.mark)
    if value is None:
        raise _bad_cell(line, column, layout, f"a number such as 1{layout.mark}5")
    return value


def _bad_cell(line: Line, column: int, layout: Layout, wanted: str) -> InputError:
    found = f"'{line.cells[column]}'" if line.cells[column] else "an empty cell"
    return refusal(
        "",
        f"has {found} on line {line.number}, in {layout.name(column)}. "
        f"Put {wanted} there, or remove the row or the column.",
    )


def _check_dates(first: Line, last: Line, layout: Layout) -> None:
    """Only ISO dates say for sure which is the earlier."""
    for kind, early, late in zip_longest(layout.kinds, first.cells, last.cells):
        backwards = False
        with suppress(ValueError, TypeError):
            backwards = datetime.fromisoformat(early) > datetime.fromisoformat(late)
        if kind is CellKind.TIME and backwards:
            raise refusal(
                "", f"runs back in time, to {late} on line {last.number}. Sort it oldest first."
            )


def _is_clock(values: np.ndarray, column: int, layout: Layout, line_numbers: "array[int]") -> bool:
    """Does the column hold times or row numbers?"""
    headings, steps = [header[column] for header in layout.headers], np.diff(values)
    if any(map(_SURELY_TIME.fullmatch, headings)):
        if (steps < 0).any():
            line = line_numbers[(steps < 0).argmax() + 1]
            cause = f"goes back in time on line {line}, in {layout.name(column)}."
            raise refusal("", f"{cause} Sort it oldest first, with one series in each file.")
        return True
    if not (steps > 0).all() or layout.kinds.count(CellKind.NUMBER) == 1:
        return False
    if any(map(_MAYBE_TIME.fullmatch, filter(None, headings) if column else headings)):
        return True
    if column != layout.kinds.index(CellKind.NUMBER) or len(values) < _FEWEST_ROWS:
        return False
    if np.abs(values - np.linspace(values[0], values[-1], len(values))).max() < 0.2 * steps.mean():
        return True
    if not headings:
        raise refusal(
            "",
            f"rises unevenly in {layout.name(column)} from line {line_numbers[0]} on, so that may "
            "be a time or a feature. Add a header line, and name the column time if it is one.",
        )
    return False
