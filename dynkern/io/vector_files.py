"""Reading a user's vectors from .npz, .npy, .h5, .csv and Parquet files, as tools save them."""

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.spreadsheet import TOP_LINES, Line, Sheet, headings, read_sheet, refusal
from dynkern.io.parquet import read_parquet
from dynkern.store import hdf5

SUFFIXES = (".npz", ".npy", ".h5", ".hdf5", ".csv", ".tsv", ".parquet")
MAX_CSV_BYTES = 512 * 2**20
# Headings that a column of names may have, the preferred first.
_NAMES = ("clip", "path", "filepath", "file", "filename", "name", "video", "key", "id")
# Headings of columns that may hold numbers, but no part of a vector.
_OTHERS = (
    *("label", "class", "category", "group", "split", "fold", "start", "end"),
    *("", "index", "unnamed0", "indexlevel0"),  # where pandas puts its row numbers
)

Named = tuple[Sequence[Any] | None, Sequence[Any]]  # names, if there are some, and their vectors


def read_vector_file(file: Path, subject: str) -> Named:
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise refusal(subject, f"has an unknown suffix. Give a {', '.join(SUFFIXES)} file.")
    try:
        if suffix in (".csv", ".tsv"):
            return _from_sheet(read_sheet(file, MAX_CSV_BYTES, subject))
        with file.open("rb") as stream:
            if suffix == ".parquet":
                return from_columns(read_parquet(stream), subject)
            found = hdf5.read_arrays(stream) if suffix in (".h5", ".hdf5") else np.load(stream)
            if isinstance(found, np.ndarray):
                return None, list(np.atleast_2d(found))
            return _from_arrays(dict(found), subject)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        if reason := getattr(error, "strerror", None):
            raise refusal(subject, f"cannot be read: {reason}. Check its path.") from error
        # Loading Python objects could run any code, so NumPy refuses to.
        cause = "holds Python objects, or is damaged" if "pickle" in str(error) else "is damaged"
        remedy = "Save it again, with numbers as floats and names as np.array(names, dtype=str)."
        raise refusal(subject, f"{cause}, or is no {suffix} file. {remedy}") from error


def _from_arrays(arrays: dict[str, np.ndarray], subject: str) -> Named:
    """Either one matrix with an array of names beside it, or one array under each name."""
    matrices = [key for key, a in arrays.items() if a.ndim == 2 and _is_numeric(a)]
    texts = [key for key, a in arrays.items() if a.ndim == 1 and not _is_numeric(a)]
    matrices = ["vectors"] if "vectors" in matrices else matrices
    if len(matrices) == 1 and (texts or len(arrays[matrices[0]]) > 1):
        lists = [key for key, a in arrays.items() if a.ndim == 1]
        names = _names_among(lists, texts, subject)
        return None if names is None else arrays[names].tolist(), list(arrays[matrices[0]])
    if texts:
        raise refusal(subject, "has no single matrix of vectors. Save it under the key `vectors`.")
    return list(arrays), list(arrays.values())


def from_columns(columns: Mapping[str, np.ndarray], subject: str) -> Named:
    """A table with a column of names, and either a column of lists or a column for each number."""
    lists = [k for k, c in columns.items() if any(np.ndim(cell) for cell in c[:TOP_LINES])]
    numbers = [key for key, column in columns.items() if _is_numeric(column)]
    texts = [key for key in columns if key not in lists and key not in numbers]
    names = _names_among(texts + numbers, texts, subject)
    given = None if names is None else columns[names].tolist()
    if len(lists) == 1:
        return given, list(columns[lists[0]])
    numbers = _coordinates(numbers)
    if lists or not numbers:
        raise refusal(subject, "needs one column of lists, or a column for each number.")
    return given, list(np.column_stack([columns[key] for key in numbers]))


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"


def _names_among(keys: list[str], texts: list[str], subject: str) -> str | None:
    """The column or array that names the clips: by its heading, or as the only one of text."""
    for candidates in (texts, keys if len(texts) != 1 else []):
        plain = dict(zip(_singular(candidates), candidates, strict=True))
        if known := [plain[heading] for heading in _NAMES if heading in plain]:
            return known[0]
    if len(texts) > 1:
        raise refusal(subject, f"may name its clips in {' or '.join(texts)}. Call one `clip`.")
    return texts[0] if texts else None


def _singular(keys: Iterable[str]) -> list[str]:
    return [h if h == "class" else h.removesuffix("s") for h in headings(list(keys))]


def _coordinates(keys: list[str]) -> list[str]:
    """Those of these numeric columns that make up a vector, such as v0, v1 and so on."""
    keys = [k for k, h in zip(keys, _singular(keys), strict=True) if h not in _NAMES + _OTHERS]
    numbered = [key for key in keys if key[-1].isdigit()]
    return numbered if len(numbered) > 1 else keys


def _from_sheet(sheet: Sheet) -> Named:
    """The lines are read one by one, since there may be a hundred million numbers."""
    separator, header, first = _first_vector(sheet)
    width = max(at for at, cell in enumerate(first.cells) if cell) + 1
    keys = (header.cells if header else [f"column {at + 1}" for at in range(width)])[:width]
    numbers = [key for key, cell in zip(keys, first.cells, strict=False) if _numbers([cell]).size]
    names = _names_among(keys, [key for key in keys if key not in numbers], sheet.subject)
    wanted = set(_coordinates(numbers))
    places = [at for at, key in enumerate(keys) if key in wanted]
    named, vectors = [], []
    for line in sheet.lines(separator):
        if line.number >= first.number and line.cells[:width] != keys:
            if any(line.cells[width:]):
                reason = f"has more cells on line {line.number} than on line {first.number}."
                raise refusal(sheet.subject, f"{reason} Give every vector the same length.")
            cells = line.cells + [""] * width
            named.append("" if names is None else cells[keys.index(names)])
            vectors.append(_numbers([cells[at] for at in places]))
    return None if names is None else named, vectors


def _first_vector(sheet: Sheet) -> tuple[str, Line | None, Line]:
    """The separator, the header if there is one, and the first line that holds a vector."""
    # The comma is tried last, since beside another separator it is a decimal point.
    for separator in reversed(sheet.separators):
        # A line with a single cell is a title.
        top = [line for line in sheet.top(separator) if sum(map(bool, line.cells)) > 1]
        for above, line in zip(chain([None], top), top, strict=False):
            numbers = np.concatenate([_numbers([cell]) for cell in line.cells])
            if len(numbers) > 1 and (above or not _is_header(line, numbers)):
                fits = above is not None and len(above.cells) >= len(line.cells)
                return separator, above if fits else None, line
    raise refusal(sheet.subject, "holds no vectors. Give a clip's name and its numbers on a line.")


def _is_header(line: Line, numbers: np.ndarray) -> bool:
    """pandas heads the columns 0, 1, 2 and so on, which look like a vector."""
    counts = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    has_heading = len(numbers) == len(line.cells) or {*_singular(line.cells)} & {*_NAMES, *_OTHERS}
    return bool(counts and has_heading)


def _numbers(cells: list[str]) -> np.ndarray:
    """The cells as numbers, or those of a list such as [0.1, 0.2]; none if one is not a number."""
    if len(cells) == 1 and cells[0].startswith("[") and cells[0].endswith("]"):
        cells = cells[0][1:-1].replace(",", " ").split()
    try:
        return np.array([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return np.zeros(0)
