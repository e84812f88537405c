"""What `duplicates` finds: groups of copies, each headed by the one to keep."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track
from dynkern.models.quality import Facts

Kind = Literal["best", "same", "part", "overlap"]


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

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def bytes(self) -> int | None:
        """The size of the file."""
        if self.disk:
            return self.disk.size
        return self.facts.bytes if self.facts and self.path else None

    def is_identical(self, other: "Copy") -> bool:
        spans = (self.whole or (self.start, self.end)), (other.whole or (other.start, other.end))
        return self.digest is not None and self.digest == other.digest and spans[0] == spans[1]


@dataclass(frozen=True)
class Member:
    """A copy, as it stands to the best of its group."""

    copy: Copy
    relation: Kind
    note: str
    own_seconds: float = 0.0  # of footage that the best is not known to have
    distance: float = 0.0
    stretches: tuple[Stretch, ...] = ()  # in which the best is the other
    hold: str = ""  # why a `same` or `part` file must stay where it is, with the remedy if any

    @property
    def removable(self) -> bool:
        """Is it a whole file that the best makes needless? A `part` needs the user's word too."""
        return self.relation in ("same", "part") and self.copy.whole and not self.hold

    @property
    def freed(self) -> int:
        """The bytes that its removal would free: none, while it has another name."""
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
