"""A CSV file's lines, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.basics.text import printable

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TOP_LINES = 30  # The table must start within this many lines.
ONE_COLUMN = "\x1f"  # a separator that no text holds, so that each line is one cell


class Line(NamedTuple):
    number: int
    cells: list[str]  # without spaces around them; at least one is not empty
    typed: list[str]  # the same, with any spaces at their ends


@dataclass(frozen=True)
class Sheet:
    text: str
    separators: str  # the one in the file's `sep=` line, or else all that are worth trying
    subject: str

    def lines(self, separator: str) -> Iterator[Line]:
        # A last line of NUL is added. If it ends up inside a cell, a quote was left open.
        stream = io.StringIO(f"{self.text}\n\0", newline="")
        reader, number = csv.reader(stream, delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                if cells == ["\0"]:
                    return
                if cells and cells[-1].endswith("\0"):
                    raise refusal(self.subject, f"never closes a quote on line {number}. Close it.")
                if any(stripped := [cell.strip() for cell in cells]):
                    yield Line(number, stripped, cells)
                number = reader.line_num + 1
        except csv.Error as error:
            reason = f"is not CSV at line {number}: {error}. Look for a quote that is not closed."
            raise refusal(self.subject, reason) from error

    def top(self, separator: str) -> list[Line]:
        """The lines in which the table may start, as far as this separator can read them."""
        top: list[Line] = []
        with suppress(InputError):  # the wrong separator can leave a quote open
            top.extend(islice(self.lines(separator), TOP_LINES))
        return top


def read_sheet(file: Path, max_bytes: int, subject: str = "", errors: str = "strict") -> Sheet:
    """Refusals begin with `subject`, such as "The label file a.csv". An OSError is the caller's.

    `errors` is as in `bytes.decode`.
    """
    with file.open("rb") as stream:
        content = stream.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise refusal(subject, f"is over the limit of {max_bytes // 2**20} MB. Give a smaller one.")
    if content.startswith(_WORKBOOKS):
        raise refusal(subject, "is a workbook, not a CSV file. Save it as CSV UTF-8.")
    if b"\0" in content:
        raise refusal(subject, "is UTF-16 or not text at all. Save it as CSV UTF-8.")
    try:
        text = content.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise refusal(subject, f"is not UTF-8 (line {line}). Save it as CSV UTF-8.") from error
    if not text.strip():
        raise refusal(subject, "is empty. Save it again.")
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        return Sheet(text[stated.end() :], stated[1], subject)
    return Sheet(text, ",;\t|", subject)


def find_table(sheet: Sheet, starts: Callable[[list[str]], bool]) -> tuple[list[Line], list[Line]]:
    """Try each separator until `starts` accepts a line. Return the lines above it, and the rest."""
    for separator in sheet.separators:
        top = sheet.top(separator)
        for position, line in enumerate(top):
            if starts(line.cells):
                return top[:position], list(sheet.lines(separator))[position:]
    return [], []


def headings(cells: list[str]) -> list[str]:
    """The cells of a header in lower case, with only their letters and digits."""
    return [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]


def refusal(subject: str, reason: str) -> InputError:
    return InputError(printable(f"{subject} {reason}".lstrip()))
