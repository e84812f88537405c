"""Results on stdout and notices on stderr, with users' text kept as text."""

import io
import json
import logging
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TextIO

import click

from dynkern.basics.progress import log
from dynkern.basics.text import counted, printable
from dynkern.basics.wording import Message
from dynkern.io.tables import Table, by_column, write_csv

if TYPE_CHECKING:
    from dynkern.fitting.run import FitReport

SOME_SKIPPED = 3
PROSE = ("options", "use")  # columns of `kernels`, which are wrapped to fit


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = record.msg.for_shell if isinstance(record.msg, Message) else record.getMessage()
        tell(text)


def tell(text: str) -> None:
    """Print a notice on stderr. If it cannot be written, the work goes on."""
    # sys.stderr is looked up each time, since a progress bar replaces it to print above itself.
    with while_read(sys.stderr, OSError):
        print(printable(text), file=sys.stderr)


def say(text: str) -> None:
    with while_read(sys.stdout):
        print(printable(text))


def conclude(summary: str | None, sentence: str, **facts: object) -> None:
    """Print the outcome of a command that has no table: as a sentence, or as a row if asked."""
    if summary:
        log.info(sentence)
        show_rows(list(facts), [facts.values()], summary)
    else:
        say(sentence)


def fit_summary(report: "FitReport") -> str:
    parts = [f"Fitted {counted(report.clips, 'clip')} from {counted(report.files, 'file')}"]
    if report.completed:
        added = f"added models to {counted(report.completed, 'file')}"
        parts = [*parts, added] if report.files else [added.capitalize()]
    if report.unchanged:
        parts.append(f"{counted(report.unchanged, 'file')} already stored")
    if report.skipped:
        parts.append(f"{len(report.skipped):,} skipped")
    return "; ".join(parts) + "."


def show(table: Table, form: str | None) -> None:
    """Print a result, and exit with status 3 if it left inputs out."""
    show_rows(table.columns, (row.values() for row in table), form)
    if table.skipped:
        raise click.exceptions.Exit(SOME_SKIPPED)


def show_rows(columns: Sequence[str], rows: Iterable[Iterable[Any]], form: str | None) -> None:
    form = form or ("table" if sys.stdout.isatty() else "csv")
    with while_read(sys.stdout):
        if form == "csv":
            write_csv(sys.stdout, columns, rows)
        elif form == "parquet":
            from dynkern.io.parquet import write_parquet

            write_parquet(sys.stdout.buffer, by_column(columns, rows))
        elif form == "json":
            _json(columns, rows)
        else:
            _aligned(columns, [list(row) for row in rows])


def _json(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        record = json.dumps(dict(zip(columns, row, strict=True)))
        sys.stdout.write(f"{',' if number else ''}\n{record}")
    sys.stdout.write("\n]\n")


def _aligned(columns: Sequence[str], rows: list[list[Any]]) -> None:
    """Print aligned columns. Rich's tables would cut long names, and be slow on 100,000 rows."""
    from rich.cells import cell_len

    if not rows:
        return
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(columns))]
    lines = [[printable(name) for name in columns], *_cells(columns, rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (g + c if right else c + g for c, g, right in zip(line, gaps, numeric, strict=True))
        click.secho("  ".join(cells).rstrip(), bold=True if number == 0 else None)


def _cells(columns: Sequence[str], rows: list[list[Any]]) -> Iterable[list[str]]:
    for row in rows:
        parts = [
            textwrap.wrap(value, 40, break_on_hyphens=False) if name in PROSE else [_text(value)]
            for name, value in zip(columns, row, strict=True)
        ]
        yield from map(list, zip_longest(*parts, fillvalue=""))


def _text(value: Any) -> str:
    if isinstance(value, float):
        plain = abs(value) < 1e7 and (abs(value) >= 0.01 or value == round(value, 3))
        return f"{value:.3f}" if plain else f"{value:.2e}"
    return "" if value is None else printable(str(value))


def set_up_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # If a stream is closed, the next file to be opened would take its descriptor.
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode)  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a pipe or a file in its code page, which lacks most letters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def while_read(stream: TextIO, endings: type[OSError] = BrokenPipeError) -> Iterator[None]:
    """Write to a stream, and stop quietly once a reader such as `head` has had enough."""
    try:
        yield
        stream.flush()
    except endings:
        discard_output(stream)


def discard_output(stream: TextIO) -> None:
    """Point a stream at the null device. Otherwise Python flushes it on exit, and complains."""
    if stream in (sys.__stdout__, sys.__stderr__):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
