"""Results as rows, and rows as CSV in which text stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from dynkern.basics.files import PathLike, open_whole
from dynkern.basics.text import as_cell, printable, utf8

TABLE_SUFFIXES = (".csv", ".parquet")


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

    def save(self, output: PathLike) -> None:
        """Write the table to a .csv or .parquet file."""
        from dynkern.io.outputs import output_path
        from dynkern.io.parquet import write_parquet

        path, rows = output_path(output, TABLE_SUFFIXES), (row.values() for row in self)
        if path.suffix.lower() == ".csv":
            save_csv(path, self.columns, rows)
            return
        with open_whole(path) as file:
            write_parquet(file, by_column(self.columns, rows))


def by_column(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> dict[str, list[Any]]:
    listed = [list(row) for row in rows]
    return {name: [row[at] for row in listed] for at, name in enumerate(columns)}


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
    with open_whole(path, "w", encoding="utf-8", newline="") as file:
        write_csv(file, columns, rows)
