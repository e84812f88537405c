"""The file that remembers a camera from run to run. docs/cron.md gives its format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from dynkern.basics.errors import DynkernError, InputError
from dynkern.basics.progress import log
from dynkern.basics.workspace import staged_file
from dynkern.store.npz import read_checked
from dynkern.timeline.camera.clock import clock_in_name
from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.measure.views import Outline
from dynkern.timeline.usual.usual import Usual
from dynkern.video.source import Source

KIND, FORMAT = "dynkern baseline", 1
MAX_SEEN = 1_000_000  # files; those that have not been offered for longest are forgotten
MAX_GROWING = 100  # files whose beginning is remembered, in case more is appended to them
HEAD_BYTES = 4096


@dataclass
class BaselineFacts:
    """The part of a baseline that is kept as JSON."""

    size: list[int] = field(default_factory=list)  # the width and height of the camera's frames
    region: list[int] = field(default_factory=list)
    recordings: int = 0  # so far; their numbers tell their cells apart
    latest: float | None = None  # the Unix time at which the latest footage with a clock ended
    seconds_read: dict[str, float] = field(default_factory=dict)  # by a file's path and beginning


@dataclass
class Baseline:
    """It has no usual until a run has given it footage."""

    path: Path
    facts: BaselineFacts = field(default_factory=BaselineFacts)
    usual: Usual | None = None
    outlines: list[Outline] = field(default_factory=list)
    seen: dict[int, None] = field(default_factory=dict)  # keys of files, the latest offered last

    def has_seen(self, source: Source, as_normal: bool) -> bool:
        if (key := _key(source, as_normal)) not in self.seen:
            return False
        self.seen[key] = self.seen.pop(key)  # a file that is still offered is forgotten last
        return True

    def seconds_seen(self, file: CameraFile) -> float:
        """How much of a file was read before the recorder appended the rest."""
        seconds = self.facts.seconds_read.get(_beginning(file.source), 0.0)
        return seconds if seconds < file.seconds else 0.0

    def mark_seen(self, files: list[CameraFile]) -> None:
        for file in files:
            self.seen[_key(file.source, as_normal=file.normal)] = None
        latest = {_beginning(file.source): file.seconds for file in files[-MAX_GROWING:]}
        known = [item for item in (self.facts.seconds_read | latest).items() if item[0]]
        self.facts.seconds_read = dict(known[-MAX_GROWING:])

    def save(self) -> None:
        """A kill or a power cut leaves the old file or the new one, whole."""
        if self.usual is None:
            return
        header = {"kind": KIND, "format": FORMAT, **asdict(self.facts)}
        arrays = self.usual.to_arrays() | {
            "header": np.array(json.dumps(header)),
            "seen": np.array(list(self.seen)[-MAX_SEEN:], np.uint64),
            "outline_edges": np.array([outline.edges for outline in self.outlines]),
            "outline_distinct": np.array([outline.distinct for outline in self.outlines]),
        }
        with staged_file(self.path) as temporary, temporary.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]


@contextmanager
def open_baseline(path: Path) -> Iterator[Baseline]:
    """Hold its lock, waiting for any other run, and read it. A missing file is a new baseline."""
    target = path.resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise DynkernError(f"The baseline {path} cannot be a file there. Name one in a folder.")
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.acquire(blocking=False))
        except Timeout:
            log.warning(f"Another run is using the baseline {path}. Waiting for it to end.")
            stack.enter_context(lock)
        except OSError as error:
            raise DynkernError(
                f"The baseline {path} cannot be locked: {error.strerror}. "
                "Keep it in a folder that can be written to."
            ) from error
        yield _read(path) if path.exists() and path.stat().st_size else Baseline(path)


def _read(path: Path) -> Baseline:
    with suppress(LookupError, TypeError, ValueError):
        arrays = read_checked(path) or {}
        header = json.loads(str(arrays["header"]))
        if header.pop("kind") == KIND:
            if (version := header.pop("format")) != FORMAT:
                raise InputError(
                    f"The baseline {path} has format {version}, and this dynkern reads format "
                    f"{FORMAT}. Upgrade dynkern."
                )
            edges, distinct = arrays["outline_edges"], arrays["outline_distinct"].tolist()
            return Baseline(
                path,
                BaselineFacts(**header),
                Usual.from_arrays(arrays),
                outlines=[*map(Outline, edges, distinct)],
                seen=dict.fromkeys(arrays["seen"].tolist()),
            )
    raise InputError(
        f"{path} is not a baseline, or is damaged. It was left as it is. Restore it from a backup, "
        "or name a new file to start afresh."
    )


def _key(source: Source, as_normal: bool) -> int:
    """A file that was moved or renamed is the same file, unless its name gives another time."""
    clock = clock_in_name(source.path) if source.array is None and not as_normal else None
    identity = f"{source.fingerprint} {clock} {as_normal}"
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:8])


def _beginning(source: Source) -> str:
    """A digest of the path and the first bytes, which appending leaves as they are."""
    if source.array is None:
        with suppress(OSError), Path(source.path).open("rb") as file:
            return hashlib.sha256(bytes(Path(source.path)) + file.read(HEAD_BYTES)).hexdigest()[:16]
    return ""
