"""A store's clips or files, and which of them are still on the disk as they were fitted."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache, partial

import numpy as np

from dynkern.basics.arrays import slices, take
from dynkern.basics.progress import progress
from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.choose.members import Copy
from dynkern.copies.move.lists import set_aside
from dynkern.copies.stored import StoredTracks
from dynkern.copies.track import Track
from dynkern.models.footage import Footage
from dynkern.models.quality import Facts, Quality
from dynkern.store.clips import Clips
from dynkern.video.source import Source, contents_of

HELD_TRACKS = 4  # So many stay in memory however long they are, as a best meets each of its copies.
BATCH_FILES = 1024  # files whose facts are read at once


class StoredItems:
    """The items to group, which are a store's clips or, with `by_file`, its files.

    Every file is looked for on the disk at once, but only those given to `check` are read.
    """

    def __init__(self, clips: Clips, by_file: bool) -> None:
        self.clips, self.sources, self.by_file = clips, clips.sources, by_file
        self.tracks = StoredTracks(clips)
        self.track = lru_cache(HELD_TRACKS)(self.tracks.__getitem__)
        self.facts: dict[int, Facts | None] = {}  # of the files that were checked
        self.digests: dict[int, str] = {}  # of those that were checked in full
        self._tracked = self.sources.models.has(Footage.names())
        self._copies: dict[int, Copy] = {}
        files = range(len(self.sources))
        self.in_memory = clips.store.in_memory
        self.disk = [None if self.in_memory else OnDisk.at(self.sources.path(f)) for f in files]
        self.reachable = any(self.disk)
        # The files that are left out, by their reason:
        self.gone = {file for file in files if self.reachable and not self.disk[file]}
        self.changed: set[int] = set()
        moved = set_aside(on_disk.path for on_disk in self.disk if on_disk)
        self.moved = {
            file for file, on_disk in enumerate(self.disk) if on_disk and on_disk.path in moved
        }
        self.second_names: set[int] = set()
        self._count_once()

    def counts(self, file: int) -> bool:
        """Whether the file takes part in the search."""
        left_out = self.gone, self.changed, self.moved, self.second_names
        return not any(file in files for files in left_out)

    def files(self) -> list[int]:
        return [file for file in range(len(self.sources)) if self.counts(file)]

    def check(self, files: Iterable[int], fully: bool = False) -> None:
        """Read the facts of these files, and leave out those that are not what was fitted."""
        done = self.digests if fully else self.facts
        due = np.array(sorted({f for f in files if f not in done and self.counts(f)}), np.intp)
        with progress("Checking", len(due)) as advance:
            for part in slices(len(due), BATCH_FILES):
                self._read_facts(due[part])
                for file in due[part].tolist():
                    if not self._is_current(file, fully):
                        self.changed.add(file)
                    advance(1)

    def leave_out_shared(self, other: "StoredItems") -> None:
        """Leave out the files that the other store holds too, since they would match themselves."""

        def identity(side: StoredItems, file: int) -> object:
            on_disk = side.disk[file]
            return on_disk.identity if on_disk else side.sources.path(file)

        if not self.in_memory:
            held = {identity(other, file) for file in other.files()}
            self.second_names.update(f for f in self.files() if identity(self, f) in held)

    def items_of(self, file: int) -> range:
        clips = self.sources.clips_of(file)
        return range(file, file + 1) if self.by_file else range(clips.start, clips.stop)

    def file_of(self, item: int) -> int:
        return item if self.by_file else int(self.sources.of_clips[item])

    def items_during(self, file: int, start: float, end: float) -> range:
        items = self.items_of(file)
        if len(items) == 1:
            return items
        rows = self.clips.table[items.start : items.stop]
        first = np.searchsorted(rows["end"], start, "right")
        stop = np.searchsorted(rows["start"], end)
        return items[first:stop]

    def keys(self, item: int) -> list[Hashable]:
        """Digests of an item. Two items that have one in common may have the very same frames."""
        file = self.file_of(item)
        clips = self.sources.clips_of(file) if self.by_file else slice(item, item + 1)
        rows = self.clips.table[clips]
        found: list[Hashable] = [rows["digest"].tobytes()]
        if file in self.digests:
            found.append((self.digests[file], self.by_file or float(rows["start"][0])))
        return found

    def copy(self, item: int) -> Copy:
        """An item whose file has been checked."""
        if item not in self._copies:
            self._copies[item] = self._copy(item)
        return self._copies[item]

    def _copy(self, item: int) -> Copy:
        file = self.file_of(item)
        row = self.clips.table[self.sources.clips_of(file).start if self.by_file else item]
        start, end, whole = float(row["start"]), float(row["end"]), bool(row["whole"])
        ends_known = whole or not self.by_file or bool(self._tracked[file])
        if self.by_file and not whole:
            start, end, whole = self.track(file).start, self.track(file).end, True
        on_disk = self.disk[file]
        return Copy(
            source=file,
            name=self.sources.name(file) if self.by_file else self.clips.name(item),
            path=None if self.in_memory else on_disk.path if on_disk else self.sources.path(file),
            start=start,
            end=end,
            whole=whole,
            ends_known=ends_known,
            width=int(row["width"]),
            height=int(row["height"]),
            rate=float(row["rate"]),
            facts=self.facts[file],
            disk=on_disk,
            digest=self.digests.get(file),
            fps=self.clips.manifest.settings.fps,
            track=partial(self.track, file) if whole else partial(self._part, file, start, end),
        )

    def _part(self, file: int, start: float, end: float) -> Track:
        return self.track(file).during(start, end)

    def _count_once(self) -> None:
        """Of several names of one file, keep the first that is current and is no link."""
        names = defaultdict(list)
        for file, on_disk in enumerate(self.disk):
            if on_disk and self.counts(file):
                names[on_disk.identity].append((on_disk.path != self.sources.path(file), file))
        shared = [[file for _, file in sorted(some)] for some in names.values() if len(some) > 1]
        self.check(file for some in shared for file in some)
        for some in shared:
            self.second_names.update([file for file in some if self.counts(file)][1:])

    def _read_facts(self, files: np.ndarray) -> None:
        self.facts.update(dict.fromkeys(files.tolist()))
        measured = files[self.sources.models[files].has(Quality.names())]
        arrays = self.sources.models[measured].load(Quality.names()) if len(measured) else {}
        for place, file in enumerate(measured.tolist()):
            self.facts[file] = Facts.of(take(arrays, place))

    def _is_current(self, file: int, fully: bool) -> bool:
        on_disk, facts = self.disk[file], self.facts[file]
        recorded = facts.sha256 if facts else None
        if on_disk is None:
            if recorded:
                self.digests[file] = recorded
            return True
        try:
            if Source.at(on_disk.path).fingerprint != self.sources.fingerprint(file):
                return False
            # A fingerprint is only a sample, and misses a small change to a large file.
            if fully or (recorded and on_disk.changed > self.sources.record(file).stamp):
                self.digests[file] = contents_of(on_disk.path).digest.hex()
        except OSError:
            return False
        return recorded is None or self.digests.get(file, recorded) == recorded
