"""The files that take part in a quick scan, and which of them are identical."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from dynkern.basics.progress import progress
from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.move.lists import set_aside
from dynkern.store.base import Store
from dynkern.store.caches import memo
from dynkern.video.source import Source, contents_of

DIGESTS_CACHE = "quick-digests-1"
Skip = Callable[[str, str], None]  # told the name of a file that is left out, and the reason


class ScannedFile(NamedTuple):
    source: Source
    disk: OnDisk
    digest: str = ""  # taken only if another file has the same size and fingerprint

    @property
    def key(self) -> str:
        """Within one scan, files have the same key only if all their bytes are the same."""
        return self.source.fingerprint + self.digest


def distinct_files(sources: list[Source], skip: Skip) -> list[ScannedFile]:
    """Each file under the first of its names, except those that were moved aside earlier."""
    aside = set_aside(source.path for source in sources)
    files: dict[object, ScannedFile] = {}
    for source in sources:
        if not (disk := OnDisk.at(source.path)):
            skip(source.name, "is gone. Run the command again once the files are at rest.")
        elif source.path not in aside:
            files.setdefault(disk.identity, ScannedFile(source, disk))
    return list(files.values())


def with_digests(files: list[ScannedFile], store: Store, skip: Skip) -> list[ScannedFile]:
    """The same files. Those that may be identical are read in full, one at a time, and once."""
    counts = Counter(file.source.fingerprint for file in files)
    alike, digested = sum(count for count in counts.values() if count > 1), []
    with memo(store, DIGESTS_CACHE) as known, progress("Comparing bytes", alike) as advance:
        for file in files:
            if counts[file.source.fingerprint] == 1:
                digested.append(file)
                continue
            try:
                digested.append(file._replace(digest=_digest(file, known)))
            except OSError as error:
                skip(file.source.name, f"cannot be read: {error.strerror}.")
            advance(1)
    return digested


def _digest(file: ScannedFile, known: dict[str, Any]) -> str:
    path, state = file.source.path, [file.source.fingerprint, file.disk.changed]
    if known.get(path, {}).get("state") != state:
        known[path] = {"state": state, "digest": contents_of(path).digest.hex()}
    return known[path]["digest"]
