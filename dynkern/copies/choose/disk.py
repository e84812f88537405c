"""Stored files as they are on the disk at the time of asking."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from dynkern.video.contents import files_of


@dataclass(frozen=True)
class OnDisk:
    """What lies at a path. Two looks are equal only if nothing was done to it in between."""

    path: str  # with links resolved
    size: int
    inode: tuple[int, int]  # and its device; of the first, for numbered pictures
    names: int  # hard links, this one included
    changed: int  # nanoseconds: the later of its two dates, since one can be set back
    pictures: bool  # it is numbered pictures rather than one file

    @classmethod
    def at(cls, path: str) -> Self | None:
        """None if nothing can be reached there."""
        with suppress(OSError):
            real = os.path.realpath(path)
            files = files_of(real)
            stats = [file.stat() for file in files]
            return cls(
                path=real,
                size=sum(stat.st_size for stat in stats),
                inode=(stats[0].st_dev, stats[0].st_ino),
                names=stats[0].st_nlink,
                changed=max(max(stat.st_ctime_ns, stat.st_mtime_ns) for stat in stats),
                pictures=str(files[0]) != real,
            )
        return None

    @property
    def identity(self) -> object:
        """Equal for two names of one file. Some network disks give every file the inode 0."""
        return self.inode if self.inode[1] and not self.pictures else self.path
