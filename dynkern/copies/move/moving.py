"""Moving a file so that, whenever the work stops, it is whole under one name or both."""

import errno
import os
import secrets
import shutil
from collections.abc import Container
from itertools import count
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.basics.files import TEMPORARY, sync_folder
from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.choose.groups import Copy
from dynkern.video.contents import contents_of
from dynkern.video.source import Source

# After one of these a file surely remains. After a disk's or a network's fault, it may be gone.
REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS)


class Recheck:
    """Reads both files of a pair in full, just before a move; a best only once while untouched."""

    def __init__(self) -> None:
        self._digests: dict[tuple[OnDisk, str], str] = {}  # by look and fingerprint

    def __call__(self, spare: Copy, best: Copy) -> None:
        looks = [self._unchanged(copy) for copy in (best, spare)]
        if looks[0].identity == looks[1].identity:
            raise InputError(f"is another name of {best.name}.")
        if [OnDisk.at(look.path) for look in looks] != looks:  # reading may have taken minutes
            raise InputError(f"or its best, {best.name}, is being changed. Try again later.")

    def _unchanged(self, copy: Copy) -> OnDisk:
        look = OnDisk.at(copy.disk.path) if copy.disk else None
        if look and copy.disk and look.path == copy.disk.path:
            state = look, Source.at(look.path).fingerprint
            if state not in self._digests:
                self._digests[state] = contents_of(look.path).digest.hex()
            if self._digests[state] == (copy.facts.sha256 if copy.facts else copy.digest):
                return look
        raise InputError(f"stays, since {copy.name} is gone or has changed. Fit the files again.")


def free_name(path: Path, taken: Container[Path]) -> Path:
    """`path` or, if something has that name, `clip (2).mp4` and so on."""
    names = (path.with_stem(f"{path.stem} ({n})") if n > 1 else path for n in count(1))
    return next(name for name in names if name not in taken and not os.path.lexists(name))


def move_file(origin: Path, target: Path) -> None:
    """Raises OSError, with the file still at `origin`, if `target` exists or cannot be made."""
    missing = [folder for folder in target.parents if not folder.exists()]
    target.parent.mkdir(parents=True, exist_ok=True)
    for folder in missing:
        sync_folder(folder.parent)
    try:
        _add_name(origin, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(origin, target)
    sync_folder(target.parent)
    try:
        origin.unlink(missing_ok=True)
    except OSError as error:
        if error.errno in REFUSALS and origin.exists():
            target.unlink()
        raise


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


def _copy(origin: Path, target: Path) -> None:
    """To another file system. The copy gets its name only once it is on the disk, and right."""
    temporary = target.with_name(f"{TEMPORARY}{secrets.token_hex(6)}")
    try:
        shutil.copyfile(origin, temporary)
        with temporary.open("r+b") as file:
            os.fsync(file)
        if contents_of(str(temporary)) != contents_of(str(origin)):
            raise OSError(errno.EIO, "the copy differs from the file")
        shutil.copystat(origin, temporary)
        _add_name(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
