"""Checking a place to write to, before the work that would fill it."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.files import PathLike
from dynkern.io.parquet import require_pyarrow
from dynkern.store.clips import Clips
from dynkern.store.disk import SEGMENTS
from dynkern.video.sequences import frame_files


def output_path(output: PathLike, suffixes: Collection[str], *inputs: object) -> Path:
    """A path with one of these suffixes, that can be written, and would replace none of `inputs`.

    An input is a path, or the Clips of a store, whose own files and videos are all inputs.
    """
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"The suffix of {output} picks the format. End it in {' or '.join(suffixes)}."
        )
    if path.suffix.lower() == ".parquet":
        require_pyarrow()
    folder = path.resolve().parent
    if path.is_dir():
        raise DynkernError(f"{output} is a folder. Name a file to write.")
    if not folder.is_dir():
        raise DynkernError(f"There is no folder {path.parent} to write {path.name} in. Make it.")
    if not os.access(folder, os.W_OK):
        raise DynkernError(f"The folder of {output} cannot be written to. Choose another.")
    if any(_would_change(path, one) for one in inputs):
        raise UsageError(f"Writing {path} would replace an input. Choose another name.")
    return path


def _would_change(output: Path, given: object) -> bool:
    if isinstance(given, str | os.PathLike):
        return _is_among(output, [os.path.realpath(given)])
    if not isinstance(given, Clips):
        return False
    place, ledger = given.store.path.resolve(), given.ledger
    own = [] if given.store.in_memory else [str(place)]
    inside = own and output.resolve().parent == place / SEGMENTS
    return bool(inside) or _is_among(output, own + [ledger.paths[i] for i in ledger.held.tolist()])


def _is_among(output: Path, sources: Iterable[str]) -> bool:
    """Is it one of these resolved paths, or a frame of one that is a sequence of pictures?"""
    if not output.exists():
        return str(output.resolve()) in sources
    target = output.resolve()
    folders = {str(target.parent), str(output.absolute().parent.resolve())}
    name = target.name.casefold()  # a disk may ignore case, so the files themselves are compared
    for source in sources:
        folder, _, own = source.rpartition(os.sep)
        if source in folders or (folder in folders and "*" in own):
            files = frame_files(source)
        else:
            files = [Path(source)] if own.casefold() == name else []
        if any(file.exists() and file.samefile(target) for file in files):
            return True
    return False
