"""What a second look finds. These records hold plain values, so that they can be cached."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from dynkern.video.ranges import Span

SAME_PLACE_DEGREES = 0.001  # about 100 m, since containers round a place differently
SAME_TIME_SECONDS = 5
ZONE_SECONDS, MAX_ZONES = 15 * 60, 14 * 4  # by which they may mistake a time zone
JOINED_SECONDS = 0.1  # spans that are nearer than this are reported as one
MAX_SPANS = 200  # that are kept; then the nearest ones are joined
GRID_CELLS = 12


class Mix(NamedTuple):
    """The channels of one sound track."""

    channels: int = 0
    distinct: int = 0  # signals in them: stereo that was spread over six channels has two
    separate: int = 0  # signals that have next to nothing in common, such as two languages
    bit_rate: float = 0.0  # bits a second


class Inventory(NamedTuple):
    """What one file holds besides its main picture."""

    audible_tracks: tuple[int, ...] = ()
    unreadable_tracks: int = 0  # of sound, in a codec that cannot be decoded
    subtitles: tuple[str, ...] = ()  # a digest of the words of each subtitle, in any track
    chapters: tuple[str, ...] = ()  # their titles
    alpha: bool = False  # some of the picture is transparent
    video_tracks: tuple[str, ...] = ()  # for each but the main one, a digest of its packets
    telemetry: bool = False  # an action camera's track of its positions
    place: tuple[float, ...] = ()  # latitude and longitude
    date: float | None = None  # a POSIX time
    date_is_recorded: bool = False  # it is from a camera rather than an encoder
    mix: Mix = Mix()  # of the first audible track

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> "Inventory":
        return cls(*values)._replace(mix=Mix(*values[-1]))

    def beyond(self, other: "Inventory") -> list[str]:
        """In a word each, what this file holds and the other does not. Sound needs listening to."""
        untitled = [re.sub(r"(?i)^chapter \d+$", "", title) for title in self.chapters]
        distances = [abs(a - b) for a, b in zip(self.place, other.place, strict=False)]
        own = {
            "subtitles": set(self.subtitles) - set(other.subtitles),
            "chapters": len(self.chapters) > max(len(other.chapters), 1)
            or set(untitled) - {"", *other.chapters},
            "alpha": self.alpha and not other.alpha,
            "video track": set(self.video_tracks) - set(other.video_tracks),
            "place": (self.place and max(distances, default=180) > SAME_PLACE_DEGREES)
            or (self.telemetry and not other.telemetry),
            "date": self.date_is_recorded and self.date and not other._has_date(self.date),
        }
        return [word for word, has in own.items() if has]

    def _has_date(self, date: float) -> bool:
        """In any time zone. An earlier one serves too, since it shows `date` to be a copy's."""
        if self.date is None:
            return False
        zones, seconds = divmod(self.date - date + SAME_TIME_SECONDS, ZONE_SECONDS)
        return self.date <= date or (zones <= MAX_ZONES and seconds <= 2 * SAME_TIME_SECONDS)


class Patch(NamedTuple):
    """The place in which two files differ most."""

    time: float
    other_time: float
    x: float  # of its middle, from 0 to 1 across our frame
    y: float


@dataclass(frozen=True)
class Findings:
    """What one file has that another lacks. Times are in the seconds of the first."""

    picture: Sequence[Span] = ()  # when its picture differs
    sound: Sequence[Span] = ()  # when it has sound of its own
    container: Sequence[str] = ()  # such as "subtitles" or "place"
    worst: Patch | None = None
    grid: Sequence[int] = ()  # how much the picture differs in each of 12 x 12 cells, at its worst
    logo: bool = False  # it has a fixed logo that the other lacks
    other_logo: bool = False  # the reverse
    failure: str = ""  # why the files could not be compared

    @property
    def own(self) -> list[str]:
        return [*["picture"] * bool(self.picture), *["sound"] * bool(self.sound), *self.container]

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        worst: Any = values["worst"] and Patch(*values["worst"])
        return cls(**values | {"worst": worst})


def joined(spans: Iterable[Span]) -> list[Span]:
    """The same seconds as a few spans, in order."""
    edges = np.array(sorted(spans)).reshape(-1, 2)
    if not len(edges):
        return []
    starts, ends = edges[:, 0], np.maximum.accumulate(edges[:, 1])
    gaps = starts[1:] - ends[:-1]
    widest = np.sort(np.argsort(-gaps)[: MAX_SPANS - 1])
    breaks = widest[gaps[widest] > JOINED_SECONDS]
    firsts, lasts = starts[[0, *breaks + 1]], ends[[*breaks, -1]]
    return list(zip(firsts.round(3).tolist(), lasts.round(3).tolist(), strict=True))


def in_words(spans: Sequence[Span], most: int = 3) -> str:
    """Such as "1-2.5 s and 7-8 s"."""
    some = [f"{max(start, 0):.1f}-{end:.1f}" for start, end in spans[:most]]
    more = f" and {len(spans) - most:,} more times" if len(spans) > most else ""
    return f"{' and '.join(some)} s{more}"
