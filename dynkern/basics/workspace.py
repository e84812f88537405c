"""Folders for working files. One that a killed run leaves behind is removed by the next run."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from dynkern.basics.files import publish

PREFIX = ".dynkern-work-"


@contextmanager
def workspace(parent: Path | None = None) -> Iterator[Path]:
    """A new private folder in `parent`, or else in the system's folder for temporary files.

    A lock beside it shows that it is in use. The system frees the lock however its run ends.
    """
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    folder = parent / f"{PREFIX}{secrets.token_hex(8)}"
    lock = folder.with_name(f"{folder.name}.lock")
    try:
        with FileLock(lock, mode=0o600):
            folder.mkdir(mode=0o700)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        with suppress(OSError):
            lock.unlink()


def sweep(parent: Path) -> None:
    """Remove this user's workspaces in `parent` that no run is using."""
    for lock in parent.glob(f"{PREFIX}*.lock"):
        with suppress(OSError):  # a lock that is held raises a kind of OSError too
            if os.name != "posix" or lock.lstat().st_uid == os.getuid():
                with FileLock(lock, blocking=False, mode=0o600):
                    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink(missing_ok=True)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a job that runs unattended: a kill leaves no part of it for good."""
    target = path.resolve()
    with workspace(target.parent) as folder:
        yield folder / f"new{path.suffix}"
        publish(folder / f"new{path.suffix}", target)
