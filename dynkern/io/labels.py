"""Labels for clips: from a CSV file, from the clips' folders, or from Python."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath

import numpy as np

from dynkern.basics.progress import log
from dynkern.basics.spreadsheet import refusal
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Option
from dynkern.io.label_table import Row, read_rows
from dynkern.io.label_values import Value, Values, values_by_clip
from dynkern.io.lookup import FORMULA_GUARD, Assignment, Lookup, loose, split_span
from dynkern.store.clips import Clips

FOLDERS = "folders"
LabelSource = str | os.PathLike[str] | Values


@dataclass(frozen=True)
class Labels:
    """Text for each clip, or None."""

    labels: list[str | None]
    groups: list[str | None]  # windows of one file share one unless told otherwise
    splits: list[str | None]
    unknown: list[str] = field(default_factory=list)  # rows or keys that match no clip
    numbers: dict[str, Value] = field(default_factory=dict)  # labels that were not given as text

    def of(self, rows: np.ndarray) -> "Labels":
        """Those of the clips at `rows`."""
        labels, groups, splits = (
            [column[row] for row in rows] for column in (self.labels, self.groups, self.splits)
        )
        return replace(self, labels=labels, groups=groups, splits=splits)

    def as_given(self, label: str | None) -> Value | None:
        """A label for a result: a number again, if it came as one."""
        return None if label is None else self.numbers.get(label, label)


def read_labels(
    source: LabelSource,
    paths: Sequence[str],
    names: Sequence[str],
    *,
    groups: Values | None = None,
    splits: Values | None = None,
) -> Labels:
    """Label the clips that have these resolved `paths` and display `names`.

    `source` is a CSV file, the word `folders`, a mapping from names, or a sequence in the clips'
    order. A file's label goes to all its windows, but for those that have their own. `groups` and
    `splits`, as mappings or sequences, take the place of the file's columns.
    """
    blank: list[str | None] = [None] * len(names)
    if not isinstance(source, str | os.PathLike):
        values, unknown = values_by_clip(Option("labels"), source, paths, names)
        numbers: dict[str, Value] = {str(v): v for v in values if isinstance(v, int | float)}
        found = Labels(_texts(values), blank, blank, unknown, numbers)
    elif os.fspath(source) == FOLDERS:
        found = Labels(list(map(_folder, paths, names)), blank, blank)
    else:
        found = _from_file(Path(source), paths, names)
    if groups is not None:
        values, unknown = values_by_clip(Option("groups"), groups, paths, names)
        found = replace(found, groups=_texts(values), unknown=found.unknown + unknown)
    if splits is not None:
        values, unknown = values_by_clip(Option("splits"), splits, paths, names)
        found = replace(found, splits=_texts(values), unknown=found.unknown + unknown)
    windows = Counter(paths)
    files = [path if windows[path] > 1 else None for path in paths]
    return replace(found, groups=[a or b for a, b in zip(found.groups, files, strict=True)])


def _texts(values: list[Value | None]) -> list[str | None]:
    return [None if value is None else str(value) for value in values]


def _folder(path: str, name: str) -> str | None:
    # The name comes first, since a link's own folder is the one that the user chose.
    given = PurePath(split_span(name)[0]).parent.name
    return given if given not in ("", "..") else PurePath(path).parent.name or None


def _from_file(file: Path, paths: Sequence[str], names: Sequence[str]) -> Labels:
    subject, lookup = f"The label file {file}", Lookup(file.absolute().parent, paths, names)
    try:
        rows = read_rows(file, subject, lambda cell: bool(lookup.find("", cell)))
    except OSError as error:
        reason = f"cannot be read: {error.strerror}. Give a CSV file, or the word folders."
        raise refusal(subject, reason) from error
    refuse = partial(refusal, subject)
    labels, unknown = lookup.assign(_entries(rows, "label"), refuse)
    if not any(labels):
        blank = "gives no stored clip a label. Fill in its label column."
        raise refuse(lookup.explain(unknown) if unknown else blank)
    groups, splits = (lookup.assign(_entries(rows, name), refuse)[0] for name in ("group", "split"))
    return Labels(labels, groups, splits, unknown)


def _entries(rows: list[Row], column: str) -> list[Assignment]:
    """Values that differ only in case or spaces take the commonest spelling."""
    cells = [FORMULA_GUARD.sub("", getattr(row, column)) for row in rows]
    spelling: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        spelling.setdefault(loose(cell), " ".join(cell.split()))
    return [
        Assignment(row.clip, row.path, spelling[loose(cell)] or None, f" on line {row.line}")
        for row, cell in zip(rows, cells, strict=True)
    ]


def label_clips(
    clips: Clips,
    source: LabelSource,
    groups: Values | None = None,
    splits: Values | None = None,
    *,
    kept: Clips | None = None,
) -> Labels:
    """The labels of the clips, or of those among them that are `kept` for a question."""
    labels = read_labels(source, clips.paths, clips.names, groups=groups, splits=splits)
    if unknown := list(dict.fromkeys(labels.unknown)):
        is_file = isinstance(source, str | os.PathLike)
        what = f"{counted(len(unknown), 'row')} of {source}" if is_file else "these labels"
        log.warning(f"No stored clip matches {what}: {some(unknown, 10)}.")
    return labels if kept is None else labels.of(np.flatnonzero(np.isin(clips.rows, kept.rows)))


def labelled(labels: Sequence[str | None]) -> tuple[np.ndarray, list[str]]:
    """The clips that have a label, and their labels."""
    known = {clip: label for clip, label in enumerate(labels) if label is not None}
    return np.fromiter(known, np.intp), list(known.values())
