"""What the user has said of which files must stay and which are to go."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from dynkern.copies.choose.members import Copy


class Preferences:
    """`listed` has the numbers of the only files that may move, if the user gave a list."""

    def __init__(
        self,
        protect: Iterable[str] = (),
        listed: Collection[int] | None = None,
        moves_parts: bool = False,
    ) -> None:
        self._protected, self.listed = list(protect), listed
        self.moves_parts = moves_parts
        self._is_named = cache(self._is_named_now)

    def protects(self, copy: Copy) -> bool:
        """Whether the file, or the link by which it was fitted, lies in a protected place."""
        if not (self._protected and copy.path):
            return False
        paths = [Path(copy.path)]
        if os.path.realpath(copy.name) == copy.path:
            paths.append(Path(copy.name).absolute())
        return any(self._is_named(place) for path in paths for place in (path, *path.parents))

    def lists(self, copy: Copy) -> bool:
        """Whether it is on the list, if there is one."""
        return self.listed is None or copy.source in self.listed

    def _is_named_now(self, place: Path) -> bool:
        # Comparing the files themselves sees through links, and through other letter case.
        with suppress(OSError):
            return any(place.samefile(name) for name in self._protected)
        return False
