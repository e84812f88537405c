"""Where in a video file decoding can start, and how a long one is cut into parts."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from dynkern.basics.errors import InputError
from dynkern.video.containers import main_stream, open_container
from dynkern.video.ranges import Span

PART_FRAMES = 1000  # Seeking to a part costs about 25 frames, and a part has to wait in memory.
LEAD_FRAMES = 20  # from a key frame to the start of a part: OpenCV's seek goes back by 16


class Timetable(NamedTuple):
    times: np.ndarray  # of every frame, in seconds from the first
    keys: np.ndarray  # the numbers of the key frames

    @classmethod
    def regular(cls, length: int, rate: float) -> "Timetable":
        """That of a source with no clock, in which decoding can start at any frame."""
        return cls(np.arange(length) / rate, np.arange(length))

    def key_before(self, time: float) -> float:
        earlier = self.times[self.keys][self.times[self.keys] <= time]
        return float(earlier.max(initial=0))

    def parts(self, first: int) -> list[Span]:
        """Spans that start just after key frames, and none within the `first` frames.

        They depend on the file alone, so that its frames do too, even where damage is concealed.
        """
        length = len(self.times)
        keys = self.keys[(self.keys >= first) & (self.keys < length - 2 * LEAD_FRAMES)]
        count = 2 * max(1, round(length / (2 * PART_FRAMES)))  # two cores finish together
        wanted = np.arange(1, count) * length / count
        chosen = np.unique([keys[abs(keys - at).argmin()] for at in wanted if len(keys)])
        if not len(chosen) or np.diff([*chosen, length]).max() > 3 * PART_FRAMES:
            return [(0.0, math.inf)]
        return list(pairwise([0.0, *self.times[chosen + LEAD_FRAMES].tolist(), math.inf]))


def read_timetable(path: str, beat: Callable[[], None]) -> Timetable:
    """From the index, or else from the packets, which are not decoded.

    A seek goes by timestamps, so the table is empty if they are missing or start again.
    """
    nothing = Timetable(np.zeros(0), np.zeros(0, int))
    stamps, keys, latest = [], [], -math.inf
    try:
        with open_container(path) as container:
            stream = main_stream(container)
            if container.format.name.startswith("mov") and (table := _indexed(container, stream)):
                return table
            for packet in container.demux(stream):
                beat()
                if not packet.size or packet.is_discard:
                    continue
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is None or (packet.dts is not None and packet.dts < latest):
                    return nothing
                latest = latest if packet.dts is None else packet.dts
                stamps.append(stamp)
                keys.append(packet.is_keyframe)
            unit = float(stream.time_base or 0)
    except (av.FFmpegError, InputError):
        return nothing
    order = np.argsort(stamps, kind="stable")
    times = (np.array(stamps)[order] - min(stamps, default=0)) * unit
    return Timetable(times, np.flatnonzero(np.array(keys)[order]))


def _indexed(container: InputContainer, stream: av.VideoStream) -> Timetable | None:
    """An MP4 file lists when each frame is decoded. At an even pace, it shows them at that pace."""
    entries = stream.index_entries
    if len(entries) < 2 or len(entries) != stream.frames or entries[0].is_discard:
        return None
    stamps, keys = np.array([(entry.timestamp, entry.is_keyframe) for entry in entries]).T
    last = entries[len(entries) - 1]
    if np.ptp(np.diff(stamps)) or last.is_discard or last.pos + last.size > (container.size or 0):
        return None
    return Timetable((stamps - stamps[0]) * float(stream.time_base or 0), np.flatnonzero(keys))
