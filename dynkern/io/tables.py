"""Results as rows, and rows as CSV in which text stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from dynkern.basics.files import whole_file
from dynkern.basics.text import as_cell, printable, utf8


class Table(list[dict[str, Any]]):
    """A list of dicts with the keys `columns`. `skipped` gives the reason for inputs left out."""

    def __init__(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[Any]] = (),
        skipped: dict[str, str] | None = None,
    ) -> None:
        super().__init__(dict(zip(columns, map(_plain, row), strict=True)) for row in rows)
        self.columns = tuple(columns)
        self.skipped = skipped or {}


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if hasattr(value, "item") else value


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    on_terminal = stream.isatty()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return as_cell(printable(value) if on_terminal else utf8(value))

    writer = csv.writer(_UnixLines(stream))
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)


class _UnixLines:
    """Ends rows with \\n. Setting `lineterminator` instead would leave a name's \\r unquoted."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, row: str) -> None:
        self.stream.write(row.removesuffix("\r\n") + "\n")


def save_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with whole_file(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, columns, rows)
