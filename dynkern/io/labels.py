"""Labels and groups for stored clips, from a CSV file or from the clips' folders."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from dynkern.basics.text import printable
from dynkern.io.label_table import Row, read_rows, refusal

FOLDERS = "folders"
_SPAN = re.compile(r"(.*)#t=(\d+(?:\.\d*)?),(\d+(?:\.\d*)?)", re.DOTALL | re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")  # what our CSV output puts before a formula

Span = tuple[float, float] | None


@dataclass(frozen=True)
class Labels:
    labels: list[str | None]  # for each clip
    groups: list[str | None]  # for each clip; windows of one file share one unless told otherwise
    unknown: list[str]  # the path in each row that matches no clip


def read_labels(source: str, paths: Sequence[str], names: Sequence[str]) -> Labels:
    """Label the clips that have these resolved `paths` and display `names`.

    `source` is a CSV file or the word `folders`. A row for a file labels all its windows, and a
    row with a span overrules it for that window.
    """
    windows = Counter(paths)
    files = [path if windows[path] > 1 else None for path in paths]
    if source == FOLDERS:
        return Labels(list(map(_folder, paths, names)), files, [])

    file = Path(source)
    finder = _Finder(file, paths, names)
    rows = read_rows(file, lambda cell: bool(finder.find(Row(0, path=cell))[0]))
    matches, unknown = [], []
    for row in rows:
        clips, is_window = finder.find(row)
        if clips:
            matches.append((row, clips, is_window))
        elif row.label:
            unknown.append(row.clip or row.path or f"line {row.line}, which has no path")
    labels = _column(file, "label", matches, names)
    if not any(labels):
        raise refusal(file, _why_no_labels(file, unknown))
    groups = _column(file, "group", matches, names)
    return Labels(labels, [a or b for a, b in zip(groups, files, strict=True)], unknown)


def _folder(path: str, name: str) -> str | None:
    # The name comes first, since a link's own folder is the one that the user chose.
    given = PurePath(_split_span(name)[0]).parent.name
    return given if given not in ("", "..") else PurePath(path).parent.name or None


def _why_no_labels(file: Path, unknown: list[str]) -> str:
    if not unknown:
        return "gives no stored clip a label. Fill in its label column."
    return (
        f"matches no stored clip: it starts with '{unknown[0]}'. Give paths relative to "
        f"{file.absolute().parent}, or names as `dynkern list` prints them."
    )


def _column(
    file: Path, column: str, matches: list[tuple[Row, list[int], bool]], names: Sequence[str]
) -> list[str | None]:
    """Each clip's value. Those that differ only in case or spaces take the commonest spelling."""
    cells = [_FORMULA_GUARD.sub("", getattr(row, column)) for row, _, _ in matches]
    spelling: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        spelling.setdefault(_loose(cell), " ".join(cell.split()))

    given: dict[tuple[bool, int], tuple[str, int]] = {}
    for cell, (row, clips, is_window) in zip(cells, matches, strict=True):
        value = spelling[_loose(cell)]
        for clip in clips if value else ():
            earlier, line = given.setdefault((is_window, clip), (value, row.line))
            if earlier != value:
                raise refusal(
                    file,
                    f"gives {names[clip]} the {column} '{earlier}' on line {line} and "
                    f"'{value}' on line {row.line}. Keep one of them.",
                )
    values: list[str | None] = [None] * len(names)
    for (_, clip), (value, _) in sorted(given.items()):  # rows for windows come last, and win
        values[clip] = value
    return values


def _native(path: str) -> str:
    """As the file system spells it, which in an ASCII locale is byte by byte."""
    return path if path.isascii() else os.fsdecode(path.encode(errors="surrogateescape"))


def _loose(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _split_span(name: str) -> tuple[str, Span]:
    match = _SPAN.fullmatch(name)
    return (match[1], (float(match[2]), float(match[3]))) if match else (name, None)


class _Finder:
    """Finds the clips that a row means: by exact spelling if it can, or else loosely."""

    def __init__(self, file: Path, paths: Sequence[str], names: Sequence[str]) -> None:
        self.file, self.folder = file, file.absolute().parent.resolve()
        self.clips: dict[tuple[str, Span], list[int]] = defaultdict(list)
        self.exact: dict[str, set[str]] = defaultdict(set)  # from a path or name, to files
        self.loose: dict[str, set[str]] = defaultdict(set)
        for clip, (path, name) in enumerate(zip(paths, names, strict=True)):
            stem, span = _split_span(name)
            for key in {(path, None), (path, span)}:
                self.clips[key].append(clip)
            for spelling in map(_native, {path, stem, printable(stem)}):
                self.exact[spelling].add(path)
                self.loose[self._loose_path(spelling)].add(path)

    def find(self, row: Row) -> tuple[list[int], bool]:
        """The clips, and whether the row names one window of their file."""
        stem, span = _split_span(row.clip or row.path)
        files = self._files(stem, is_name=bool(row.clip))
        if len(files) != 1 and row.clip and row.path:
            files = self._files(_split_span(row.path)[0], is_name=False) or files
        if len(files) > 1:
            raise refusal(
                self.file,
                f"has '{stem}' on line {row.line}, which could be {' or '.join(sorted(files)[:2])}"
                ". Give the full path, in its exact letter case.",
            )
        return (self.clips.get((min(files), span), []) if files else []), span is not None

    def _files(self, cell: str, is_name: bool) -> set[str]:
        if not cell:
            return set()
        cell = _native(cell)
        unguarded = _FORMULA_GUARD.sub("", cell)
        spellings = []
        for text in dict.fromkeys([cell, unguarded, unguarded.replace("\\", "/")]):
            beside = f"{self.folder}{os.sep}{text}"
            if beside not in self.exact:  # resolving is slow, and most rows need none
                beside = os.path.realpath(self.folder / text)
            if is_name:
                spellings += [text, beside]
            else:  # a path to a real file means that file, even if another clip has it as a name
                exists = beside in self.exact or os.path.lexists(beside)
                spellings += [beside] if exists else [beside, text]
        for spelling in spellings:
            if spelling in self.exact:
                return self.exact[spelling]
        for spelling in map(self._loose_path, spellings):
            if spelling in self.loose:
                return self.loose[spelling]
        return set()

    @staticmethod
    def _loose_path(path: str) -> str:
        return _loose(os.path.normpath(path.replace("\\", "/")))
