"""Paths, and writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
TEMPORARY = ".partial-"


def as_names(paths: PathLike | Iterable[PathLike]) -> list[str]:
    """One path or many, as a list."""
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def obstacle_to_writing(folder: Path) -> Path | None:
    """The nearest part of the path that exists, unless that is a folder which can be written to."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return None if nearest.is_dir() and os.access(nearest, os.W_OK) else nearest


def temporary_in(folder: Path, suffix: str = "") -> Path:
    """A new hidden name, by which a later run can tell that the file was never finished."""
    return folder / f"{TEMPORARY}{secrets.token_hex(6)}{suffix}"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. If the block succeeds, that file replaces `path`."""
    target = path.resolve()  # write through a link, not over it
    temporary = temporary_in(target.parent, path.suffix)
    try:
        yield temporary
        publish(temporary, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_whole(path: Path, mode: str = "wb", **options: Any) -> Iterator[Any]:
    """As `whole_file`, but yield the file already open."""
    with whole_file(path) as temporary, temporary.open(mode, **options) as file:
        yield file


def publish(temporary: Path, path: Path) -> None:
    """Rename a finished file so that a power cut leaves the old state or the new."""
    _sync(temporary, os.O_RDWR)
    temporary.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Flush a folder's entries to disk, if possible. Windows, SMB and some FUSE mounts refuse."""
    try:
        _sync(folder, os.O_RDONLY)
    except OSError as error:
        if error.errno in (errno.EIO, errno.ENOSPC):
            raise


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
