"""A video file's sound, mixed to one channel, on the clock of its frames."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from dynkern.video.containers import first_frame, open_container
from dynkern.video.headers import Header, open_again
from dynkern.video.ranges import Span

WARM_UP_SECONDS = 0.5  # decoded before a span, since a packet depends on those before it
MIN_GAP_SECONDS = 0.05  # timestamps that run ahead by less than this are only rounded or jittery
MAX_GAP_SECONDS = 3600  # a longer leap is a new clock, as where two streams were joined


class SoundBlock(NamedTuple):
    time: float  # of the first sample, in seconds from the first frame of the picture
    samples: np.ndarray  # float32 in -1..1: the mean of all the channels


def read_sound(
    path: str, header: Header, track: int, span: Span | None, rate: int, beat: Callable[[], None]
) -> Generator[SoundBlock, None, None]:
    """Blocks of about a second that follow one another exactly; a gap is filled with silence."""
    start, end = span or (-math.inf, math.inf)
    with open_again(path, header) as (container, picture):
        first = first_frame(container, picture)
        origin = (first and first.time) or 0.0
    with open_container(path) as container:
        streams = container.streams.audio
        if track >= len(streams) or streams[track].codec_context is None:
            return
        lead = origin + start - WARM_UP_SECONDS
        if header.indexed and start > WARM_UP_SECONDS:
            with suppress(av.FFmpegError):
                container.seek(int(lead * av.time_base))
        frames = _decoded(container, streams[track], lead, beat)
        for time, samples in _joined(_mixed(frames, rate), rate):
            time -= origin
            low, high = np.rint(np.clip((np.array([start, end]) - time) * rate, 0, len(samples)))
            if high > low:
                yield SoundBlock(time + low / rate, samples[int(low) : int(high)])
            if high < len(samples):
                return


def _decoded(
    container: InputContainer, stream: av.AudioStream, start: float, beat: Callable[[], None]
) -> Iterator[av.AudioFrame]:
    """The frames from `start` on, but for those that are damaged."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            beat()
            end = None if packet.pts is None else packet.pts + (packet.duration or 0)
            if end is None or end * packet.time_base > start:
                with suppress(av.FFmpegError):
                    yield from packet.decode()


def _mixed(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[tuple[float | None, np.ndarray]]:
    """Short runs of mono samples, each with its timestamp.

    FFmpeg's own mix to mono would leave out the bass channel. A broadcast may change its channels
    or its rate midway, which needs a new resampler.
    """
    for _, alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        resampler = av.AudioResampler(format="flt", rate=rate, frame_size=rate // 8)
        for frame in chain(alike, [None]):  # None makes it give up what it still holds
            for piece in resampler.resample(frame):
                channels = piece.to_ndarray().reshape(piece.samples, -1)
                shares = np.full(channels.shape[1], 1 / channels.shape[1], np.float32)
                yield piece.time, channels @ shares


def _joined(
    pieces: Iterator[tuple[float | None, np.ndarray]], rate: int
) -> Iterator[tuple[float, np.ndarray]]:
    """The same samples in blocks of a second or more, timed by counting from the first."""
    began, shift, given, held = None, 0.0, 0, 0
    waiting: list[np.ndarray] = []
    for time, samples in pieces:
        began = (time or 0.0) if began is None else began
        gap = 0.0 if time is None else time + shift - began - (given + held) / rate
        if not -WARM_UP_SECONDS < gap < MAX_GAP_SECONDS:
            shift, gap = shift - gap, 0.0
        silence = round(gap * rate) if gap > MIN_GAP_SECONDS else 0
        seconds = (np.zeros(min(rate, silence - n), np.float32) for n in range(0, silence, rate))
        for part in chain(seconds, [samples]):
            waiting.append(part)
            held += len(part)
            if held >= rate:
                yield began + given / rate, np.concatenate(waiting)
                waiting, given, held = [], given + held, 0
    if began is not None and held:
        yield began + given / rate, np.concatenate(waiting)
