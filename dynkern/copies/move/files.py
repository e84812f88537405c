"""Moving a file so that, whenever the work stops, it is whole under one name or both."""

import errno
import os
import shutil
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from dynkern.basics.files import TEMPORARY, sync_folder, temporary_in
from dynkern.basics.progress import log
from dynkern.video.source import contents_of

# After one of these a file surely remains. After a disk's or a network's fault, it may be gone.
REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS)
PARTIAL_COPY = TEMPORARY + "[0-9a-f]" * 12
DATE_STEP_SECONDS = 2  # FAT keeps no finer dates


def free_name(path: Path, taken: Container[Path]) -> Path:
    """`path` or, if something has that name, `clip (2).mp4` and so on."""
    names = (path.with_stem(f"{path.stem} ({n})") if n > 1 else path for n in count(1))
    return next(name for name in names if name not in taken and not os.path.lexists(name))


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, and flush them so that a power cut cannot undo it."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        sync_folder(path.parent)


@contextmanager
def locked(*folders: Path) -> Iterator[None]:
    """Keep other runs from moving files into or out of these folders, whatever their store.

    A folder that cannot be locked, as on some network disks, is left unlocked.
    """
    distinct = {}
    for folder in folders:
        with suppress(OSError):
            stat = folder.stat()  # some network disks give everything the inode 0
            distinct[stat.st_dev, stat.st_ino, "" if stat.st_ino else folder.resolve()] = folder
    with ExitStack() as stack:
        for key in sorted(distinct):  # with one order for all runs, no two wait for each other
            with suppress(OSError):
                _lock(distinct[key], stack)
        yield


def _lock(folder: Path, stack: ExitStack) -> None:
    if sys.platform == "win32":
        from filelock import FileLock

        stack.enter_context(FileLock(folder / ".dynkern-lock"))
    else:
        import fcntl

        # Locking the folder itself leaves no lock file among the user's videos.
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning(f"Waiting for another program, which has locked {folder}.")
            fcntl.flock(descriptor, fcntl.LOCK_EX)


def move_file(origin: Path, target: Path) -> list[str]:
    """Move a file into an existing folder. Returns what it lost on the way, such as its "owner".

    Raises OSError, with the file still at `origin`, if `target` exists or cannot be made.
    """
    lost = []
    try:
        _add_name(origin, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        lost = _copy(origin, target)
    sync_folder(target.parent)
    try:
        origin.unlink(missing_ok=True)
    except OSError as error:
        if error.errno in REFUSALS and origin.exists():
            target.unlink()
        raise
    return lost


def is_half_moved(origin: Path, target: Path) -> bool:
    """Are these two separate names with the same bytes, as a move that was cut short leaves?"""
    if not all(path.is_file() and not path.is_symlink() for path in (origin, target)):
        return False
    if origin.samefile(target):  # through a linked folder, one name can look like two
        return not origin.parent.samefile(target.parent)
    return _same_bytes(origin, target)


def clear_partial_copies(folders: Iterable[Path]) -> None:
    """Delete what killed runs had copied so far. The lock protects the copies of running ones."""
    for folder in set(folders):
        if partial := list(folder.glob(PARTIAL_COPY)):
            with locked(folder), suppress(OSError):
                for path in partial:
                    path.unlink(missing_ok=True)


def _add_name(origin: Path, target: Path) -> None:
    """Unlike a rename, a link never replaces a file. Some file systems have only the rename."""
    try:
        os.link(origin, target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            raise
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target)) from error
        origin.rename(target)


def _copy(origin: Path, target: Path) -> list[str]:
    """Copy to another file system. The copy gets its name only once it is flushed and checked."""
    temporary = temporary_in(target.parent)
    try:
        shutil.copyfile(origin, temporary)
        with temporary.open("r+b") as file:
            os.fsync(file)
        if not _same_bytes(origin, temporary):
            raise OSError(errno.EIO, "the copy differs from the file")
        _copy_properties(origin, temporary)
        lost = _lost_properties(origin, temporary)
        _add_name(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
    return lost


def _same_bytes(one: Path, other: Path) -> bool:
    same_size = one.stat().st_size == other.stat().st_size
    return same_size and contents_of(str(one)) == contents_of(str(other))


def _copy_properties(origin: Path, copy: Path) -> None:
    """Copy dates, mode and owner one by one, since a disk such as FAT or SMB may refuse some."""
    stat = origin.stat()
    with suppress(OSError):
        os.utime(copy, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with suppress(OSError):
        shutil.copystat(origin, copy)  # for the extended attributes, though it may stop early
    with suppress(OSError):
        copy.chmod(stat.st_mode)
    if hasattr(os, "chown"):
        for owner, group in ((-1, stat.st_gid), (stat.st_uid, -1)):
            with suppress(OSError):
                os.chown(copy, owner, group)


def _lost_properties(origin: Path, copy: Path) -> list[str]:
    """Look at the copy to see what it lost, since some disks ignore a request without an error."""
    old, new = origin.stat(), copy.stat()
    kept = {
        "owner": old.st_uid == new.st_uid,
        "group": old.st_gid == new.st_gid,
        "permissions": old.st_mode == new.st_mode,
        "date": abs(old.st_mtime - new.st_mtime) <= DATE_STEP_SECONDS,
        "extended attributes": _attributes(origin) <= _attributes(copy),
    }
    return [name for name, is_kept in kept.items() if not is_kept]


def _attributes(path: Path) -> set[str]:
    with suppress(OSError):
        if hasattr(os, "listxattr"):
            return set(os.listxattr(path))
    return set()
