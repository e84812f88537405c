"""Showing a user's text, such as a file name or a label, without letting it act."""

import os
import re
from collections.abc import Collection, Mapping

# Controls, line separators, overrides of direction, surrogates, and what XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    r"""`text` on one line, with controls and undecodable bytes as escapes such as \n and \xff."""
    return _UNPRINTABLE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # how Python carries a file name's byte that is not UTF-8
        return f"\\x{code - 0xDC00:02x}"
    return match[0].encode("unicode_escape").decode("ascii")


def utf8(text: str) -> str:
    """`text` with undecodable bytes written as escapes, so that it can be encoded as UTF-8."""
    return re.sub(r"[\ud800-\udfff]", _escape, text)


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def in_units(size: int) -> str:
    """A number of bytes, such as 3.2 MB."""
    from rich.filesize import decimal

    return decimal(size)


def some(names: Collection[str], most: int = 3) -> str:
    """The first few names and a count of the rest, such as "a, b, c and 4 more"."""
    shown = ", ".join(list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def that_hold(conditions: Mapping[str, object]) -> list[str]:
    """The words or phrases whose condition is true, in order."""
    return [words for words, holds in conditions.items() if holds]


def elapsed(seconds: float) -> str:
    """A number of seconds as on a clock, such as 1:05 or 2:01:05."""
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes}:{rest:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def natural_key(path: str) -> str:
    """Text that sorts folder by folder, regardless of case, and with 9 before 10."""

    def sized(number: re.Match[str]) -> str:
        return f"{len(number[1]):03}{number[1]}"

    key = re.sub(r"0*([0-9]+)", sized, path.casefold()).replace(os.sep, "\x02")
    return f"{key}\x01{path}"
