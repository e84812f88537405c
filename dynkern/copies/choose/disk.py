"""Stored files as they are on the disk at the time of asking, and the links that lead to them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from dynkern.video.source import files_of

# The search for links reads this many entries of folders, and a few more for each stored file.
SEARCHED_ENTRIES, ENTRIES_A_FILE = 10_000, 20
SEARCHED_PARENTS = 2  # It climbs this many levels above the files' own folders.


@dataclass(frozen=True)
class OnDisk:
    """The state of the file at a path. Two states are equal only if nothing changed in between."""

    path: str  # with links resolved
    size: int
    inode: tuple[int, int]  # the device and the inode; for numbered pictures, those of the first
    names: int  # hard links, this one included
    changed: int  # in nanoseconds: the later of ctime and mtime, since mtime can be set back
    modified: float  # a POSIX time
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
                modified=stats[0].st_mtime,
                pictures=str(files[0]) != real,
            )
        return None

    @property
    def identity(self) -> object:
        """Equal for two names of one file. Some network disks give every file the inode 0."""
        return self.inode if self.inode[1] and not self.pictures else self.path


class Links:
    """The symbolic links near some files. No file knows its links, so folders are searched."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    def to(self, path: str | None) -> list[str]:
        return self._by_target.get(path, []) if path else []

    @cached_property
    def _by_target(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        most = SEARCHED_ENTRIES + ENTRIES_A_FILE * len(self._paths)
        for entry in islice(_outwards({Path(path).parent for path in self._paths}), most):
            if entry.is_symlink():
                found[os.path.realpath(entry)].append(entry.path)
        return found


def _outwards(folders: set[Path]) -> Iterator[os.DirEntry[str]]:
    """The entries below these folders, and then those below their parents, and so on."""
    seen: set[Path] = set()
    for _ in range(SEARCHED_PARENTS + 1):
        waiting = sorted(folders - seen)
        seen.update(waiting)
        for folder in waiting:  # the list grows as subfolders are found
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    yield entry
                    if entry.is_dir(follow_symlinks=False) and Path(entry) not in seen:
                        seen.add(Path(entry))
                        waiting.append(Path(entry))
        folders = {folder.parent for folder in folders}
