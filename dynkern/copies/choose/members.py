"""What `duplicates` finds: groups of copies, each headed by the one to keep."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track
from dynkern.copies.verify.findings import Findings
from dynkern.copies.verify.sections import Subject
from dynkern.models.quality import Facts
from dynkern.video.source import Source

Relation = Literal["best", "same", "part", "overlap"]


@dataclass(frozen=True, eq=False)
class Copy:
    """A file, or a clip of one, that may have a place in a group."""

    source: int  # its file's number in `clips.sources`
    name: str
    path: str | None  # None for an array in memory
    start: float  # seconds
    end: float
    whole: bool  # it stands for all of its file
    ends_known: bool  # False if the file may go on past its track, as in a split store of format 1
    width: int
    height: int
    rate: float
    facts: Facts | None  # None if the store lacks the `quality` model
    disk: OnDisk | None  # None if only the records could be asked
    digest: str | None  # of every byte of the file, if that is known
    track: Callable[[], Track] = field(repr=False)
    fps: float | None = None  # the rate that it was read at, if it has no clock

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def bytes(self) -> int | None:
        """The size of the file."""
        if self.disk:
            return self.disk.size
        return self.facts.bytes if self.facts and self.path else None

    @cached_property
    def is_link(self) -> bool:
        """Whether the user named only a symbolic link, whose file may lie anywhere."""
        is_link = os.path.islink(self.name)  # noqa: PTH114 (Path raises on a name that is too long)
        return is_link and os.path.realpath(self.name) == self.path

    @property
    def identity(self) -> str:
        """Equal for files that are known to have the same bytes."""
        return self.digest or (self.facts and self.facts.sha256) or self.path or self.name

    @cached_property
    def subject(self) -> Subject:
        """What a second look needs to know of this file, which must be on the disk."""
        path = str(self.path)
        source = Source.at(path) if self.disk and self.disk.pictures else Source(path, path, "")
        size, track = (self.facts.width, self.facts.height) if self.facts else None, self.track()
        digest = self.facts.sha256 if self.facts else self.digest
        return Subject(source, (track.start, track.end), track.rate, size, self.fps, digest)

    def is_identical(self, other: "Copy") -> bool:
        """Whether both are the same seconds of files that have the same bytes."""
        if self.digest is None or self.digest != other.digest or self.whole != other.whole:
            return False
        return self.whole or (self.start, self.end) == (other.start, other.end)


@dataclass(frozen=True)
class Member:
    """A copy in a group, compared with its keep, which is the file that stays in its place.

    A copy that has no keep is compared with the best of its group.
    """

    copy: Copy
    relation: Relation
    note: str
    own_seconds: float = 0.0  # for which its picture is its own
    distance: float = 0.0
    stretches: tuple[Stretch, ...] = ()  # that it shares with `other`
    why_it_stays: str = ""  # for a `same` or `part` file that must not move, with any remedy
    keep: Copy | None = None  # the member that stays and holds all of this one
    own: tuple[str, ...] = ()  # what only this one has, such as "picture" or "sound"
    findings: Findings = field(default_factory=Findings)  # when and where it differs from `other`
    other: Copy | None = None  # the keep, or else the best

    @property
    def removable(self) -> bool:
        """Whether it is a whole file that its keep replaces. A `part` moves only on request."""
        return self.relation in ("same", "part") and self.copy.whole and not self.why_it_stays

    @property
    def freed(self) -> int:
        """The bytes that removing it would free. A file with another hard link frees none."""
        shared = self.copy.disk is not None and self.copy.disk.names > 1
        return (self.copy.bytes or 0) if self.removable and not shared else 0


@dataclass(frozen=True)
class Group:
    best: Member
    copies: list[Member]

    @property
    def members(self) -> list[Member]:
        return [self.best, *self.copies]

    @property
    def spare_bytes(self) -> int:
        return sum(member.freed for member in self.copies if member.relation == "same")

    @property
    def part_bytes(self) -> int:
        return sum(member.freed for member in self.copies if member.relation == "part")
