"""Noticing the files that a recorder is still writing, so that they can wait for the next run."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dynkern.video.source import Source

RECENT_SECONDS = 600  # a file that has not changed for this long is finished, or abandoned
SETTLING_SECONDS = 1.0  # a file must have stayed as it is for this long before it is read


class Unfinished:
    """It notes the state of the files when it is made, and later tells which have changed."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._states = {s: state for s in sources if s.array is None and (state := _state(s))}
        now = time.time()
        ages = {source: now - changed for source, (_, changed) in self._states.items()}
        self._recent = {source for source, age in ages.items() if abs(age) < RECENT_SECONDS}
        self._open = _open_for_writing() if self._recent else set()
        if self._recent:
            youngest = min(abs(ages[source]) for source in self._recent)
            time.sleep(max(SETTLING_SECONDS - youngest, 0))

    def is_recent(self, source: Source) -> bool:
        return source in self._recent

    def is_being_written(self, source: Source) -> bool:
        """A file that is gone is not: the recorder has deleted it to make room."""
        before = self._states.get(source)
        changed = before is not None and _state(source) not in (before, None)
        return changed or source.path in self._open


def _state(source: Source) -> tuple[int, float] | None:
    """Its size, and when it last changed."""
    with suppress(OSError):
        facts = Path(source.path).stat()
        return facts.st_size, facts.st_mtime
    return None


def _open_for_writing() -> set[str]:
    """The files that this user's programs hold open to write. Only Linux tells."""
    paths = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in (process / "fd").iterdir():
                with suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:
                        paths.add(os.fspath(link.readlink()))
    return paths
