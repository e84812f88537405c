"""SMPTE timecode: the labels, such as 01:00:07:12, by which editors know a file's frames."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import av

from dynkern.basics.errors import InputError
from dynkern.video.containers import main_stream, open_container

LABEL = re.compile(r"(\d\d)[:;.](\d\d)[:;.](\d\d)([:;.])(\d{2,3})")
FASTEST_RATE = 240  # a declared rate above this is only the unit of the timestamps


@dataclass(frozen=True)
class Timecode:
    """How one file's frames are labelled. A file with no timecode starts at 00:00:00:00."""

    rate: Fraction
    start: int = 0  # the frames from midnight to the first frame
    drop_frame: bool = False  # some labels are skipped, so that they keep up with the clock
    reel: str = ""  # the name of the tape or card, if the file has one

    @property
    def labels_a_second(self) -> int:
        return max(round(self.rate), 1)

    def starting_at(self, label: str) -> Self:
        """A semicolon before the frames means drop-frame. Other text changes nothing."""
        if not (parts := LABEL.fullmatch(label.strip())):
            return self
        hours, minutes, seconds, frames = (int(parts[n]) for n in (1, 2, 3, 5))
        made = replace(self, drop_frame=parts[4] != ":" and self.labels_a_second % 30 == 0)
        minutes += 60 * hours
        labels = (60 * minutes + seconds) * self.labels_a_second + frames
        return replace(made, start=labels - made._skipped * (minutes - minutes // 10))

    def label(self, frame: int) -> str:
        """The label of a frame, which is counted from the file's first."""
        count, each = self.start + frame, self.labels_a_second
        if self.drop_frame:
            # Every minute but the tenth skips its first labels.
            tens, rest = divmod(count, 600 * each - 9 * self._skipped)
            minutes = max(rest - self._skipped, 0) // (60 * each - self._skipped)
            count += self._skipped * (9 * tens + minutes)
        seconds, frames = divmod(count, each)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop_frame else ':'}{frames:02}"

    @property
    def _skipped(self) -> int:
        return self.labels_a_second // 15 if self.drop_frame else 0


def read_timecode(path: str) -> Timecode | None:
    """None if the file is not a video, or declares no rate."""
    with suppress(OSError, av.FFmpegError, InputError), open_container(path) as container:
        stream = main_stream(container)
        rates = [r for r in (stream.guessed_rate, stream.average_rate) if r and r <= FASTEST_RATE]
        # MXF has the tags on the container, MOV on the video or on a track of their own.
        found = [*(data.metadata for data in container.streams.data), container.metadata]
        found.append(stream.metadata)
        tags = {name.lower(): text for own in found for name, text in own.items()}
        if rates:
            timecode = Timecode(Fraction(rates[0]), reel=tags.get("reel_name", ""))
            return timecode.starting_at(tags.get("timecode", ""))
    return None
