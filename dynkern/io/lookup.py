"""The clips that a name or a path means, as a person or a spreadsheet spelled it."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dynkern.basics.text import printable
from dynkern.video.ranges import Span

FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")  # what our CSV output puts before a formula
_SPAN = re.compile(r"(.*)#t=(\d+(?:\.\d*)?),(\d+(?:\.\d*)?)", re.DOTALL | re.IGNORECASE)


class Assignment(NamedTuple):
    """A row of a label file, or an item of a mapping."""

    name: str
    path: str
    value: Any  # None for a gap
    where: str = ""  # such as " on line 3"


class Lookup:
    """Finds clips by exact spelling if it can, or else loosely. Paths start from `folder`."""

    def __init__(self, folder: Path, paths: Sequence[str], names: Sequence[str]) -> None:
        self.folder, self.names = folder.resolve(), names
        self.clips: dict[tuple[str, Span | None], list[int]] = defaultdict(list)
        self.exact: dict[str, set[str]] = defaultdict(set)  # from a path or name, to files
        self.loose: dict[str, set[str]] = defaultdict(set)
        for clip, (path, name) in enumerate(zip(paths, names, strict=True)):
            stem, span = split_span(name)
            for key in {(path, None), (path, span)}:
                self.clips[key].append(clip)
            for spelling in map(_native, {path, stem, printable(stem)}):
                self.exact[spelling].add(path)
                self.loose[_loose_path(spelling)].add(path)

    def assign(
        self, entries: Iterable[Assignment], refusal: Callable[[str], Exception]
    ) -> tuple[list[Any], list[str]]:
        """Each clip's value, and the entries that match no clip. A window's beats its file's."""
        given: dict[tuple[bool, int], Assignment] = {}
        unknown = []
        for entry in (entry for entry in entries if entry.value is not None):
            cell = entry.name or entry.path
            files, span = self.find(entry.name, entry.path), split_span(cell)[1]
            if len(files) > 1:
                raise refusal(
                    f"has '{cell}'{entry.where}, which could be {' or '.join(files[:2])}. "
                    "Give the full path, in its exact letter case."
                )
            if not (clips := self.clips.get((files[0], span), []) if files else []):
                unknown.append(cell or f"{entry.where.removeprefix(' on ')}, which has no path")
            for clip in clips:
                if (earlier := given.setdefault((bool(span), clip), entry)).value != entry.value:
                    raise refusal(
                        f"gives {self.names[clip]} both {earlier.value!r}{earlier.where} and "
                        f"{entry.value!r}{entry.where}. Keep one of them."
                    )
        values = {clip: entry.value for (_, clip), entry in sorted(given.items())}
        return [values.get(clip) for clip in range(len(self.names))], unknown

    def explain(self, unknown: list[str]) -> str:
        """Why no clip got a value."""
        return (
            f"matches no stored clip: it starts with '{unknown[0]}'. Give names like "
            f"'{self.names[0]}', or paths relative to {self.folder}."
        )

    def find(self, name: str, path: str) -> list[str]:
        """The files meant: by a clip's name, or where that does not settle it, by the path."""
        files = self._files(split_span(name)[0], is_name=True)
        if len(files) == 1:
            return files
        return self._files(split_span(path)[0], is_name=False) or files

    def _files(self, cell: str, is_name: bool) -> list[str]:
        cell, spellings = _native(cell), []
        unguarded = FORMULA_GUARD.sub("", cell)
        for text in dict.fromkeys([cell, unguarded, unguarded.replace("\\", "/")] if cell else []):
            beside = f"{self.folder}{os.sep}{text}"
            if beside not in self.exact:  # resolving is slow, and most rows need none
                beside = os.path.realpath(self.folder / text)
            if is_name:
                spellings += [text, beside]
            else:  # a path to a real file means that file, even if another clip has it as a name
                exists = beside in self.exact or os.path.lexists(beside)
                spellings += [beside] if exists else [beside, text]
        found = [self.exact[s] for s in spellings if s in self.exact]
        found = found or [self.loose[s] for s in map(_loose_path, spellings) if s in self.loose]
        return sorted(found[0]) if found else []


def split_span(name: str) -> tuple[str, Span | None]:
    match = _SPAN.fullmatch(name)
    return (match[1], (float(match[2]), float(match[3]))) if match else (name, None)


def loose(text: str) -> str:
    """Without what a typist varies: letter case, spaces, and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _loose_path(path: str) -> str:
    return loose(os.path.normpath(path.replace("\\", "/")))


def _native(path: str) -> str:
    """As the file system spells it, which in an ASCII locale is byte by byte."""
    return path if path.isascii() else os.fsdecode(path.encode(errors="surrogateescape"))
