"""What a spreadsheet's cell holds, and the numbers in it, with either decimal mark."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from dynkern.basics.spreadsheet import Line, refusal

_SPACES = " \u00a0\u202f'\u2019"  # These may separate thousands.
_SIGN = "[-+\u2212]?"
_CLOCK = re.compile(r"\d+:\d\d|\d+([-/.])\w+\1\d+|^\d{4}-\d\d$|\b[A-Za-z]{3,}\.?,? .*\d{4}\b")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#[A-Z/0]+[!?]?", re.IGNORECASE)
_WITH_UNIT = re.compile(rf"{_SIGN}\(?[$€£¥]? ?{_SIGN}[\d.,\uff0e{_SPACES}]*\d ?\D{{0,6}}")
_THOUSANDS_OR_DECIMALS = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}")


def _numbers(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"{_SIGN}({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?")


_NUMBER = {".": _numbers(".", ","), ",": _numbers(",", ".")}
_PLAIN = {
    mark: str.maketrans({mark: ".", "\u2212": "-"} | dict.fromkeys(other + _SPACES))
    for mark, other in (".,", ",.")
}


class CellKind(Enum):
    NUMBER = auto()
    FAULTY = auto()  # stands where a number should: "NaN", "#N/A", "12%"
    TIME = auto()  # a date, or a time of day
    TEXT = auto()
    EMPTY = auto()


def kind_of(cell: str) -> CellKind:
    if not cell:
        return CellKind.EMPTY
    if any(pattern.fullmatch(cell) for pattern in _NUMBER.values()):
        return CellKind.NUMBER
    if _CLOCK.search(cell):
        return CellKind.TIME
    is_faulty = _MISSING.fullmatch(cell) or _WITH_UNIT.fullmatch(cell)
    return CellKind.FAULTY if is_faulty else CellKind.TEXT


def number(cell: str, mark: str) -> float | None:
    return float(cell.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(cell) else None


def decimal_mark(lines: Iterable[Line], separator: str) -> str:
    """The mark of the first number that can be read in one way only."""
    usual, ambiguous = "," if separator == ";" else ".", None
    for line in lines:
        for cell in line.cells:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if not ambiguous and usual not in cell and _THOUSANDS_OR_DECIMALS.fullmatch(cell):
                ambiguous = f"{cell} on line {line.number}"
    if ambiguous:
        raise refusal(
            "",
            f"has {ambiguous}, which may mean decimals or thousands. Save it without "
            "thousands separators, or with more or fewer than three decimals.",
        )
    return usual
