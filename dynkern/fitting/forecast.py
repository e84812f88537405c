"""Telling the user how long a large fit will take, from a look at a few of its files."""

import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.basics.wording import Call, Message
from dynkern.compute.workers import Beat, Workers
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source

SAMPLED_FILES = 12
TIMED_FRAMES = 30  # from the middle of each sampled file
MIN_TIMED_SECONDS = 600  # of video in all, below which no fit is long
LONG_VIDEO_SECONDS, LONG_WAIT_SECONDS = 1800, 60  # either makes a fit long
MODEL_SECONDS = 4e-4  # The clips' models take about this long for each frame, on one core.
SAMPLED_CLIP_FRAMES = 600


class _Length(NamedTuple):
    seconds: float
    frames: int


def announce(
    sources: Sequence[Source], settings: FitSettings, workers: Workers, cores: int
) -> None:
    """If the fit is long, say how much video it has, and about how long it will take."""
    weights = _sample(sources)
    lengths = {
        source: length
        for source, length in workers.run(_length, weights)
        if not isinstance(length, InputError) and length.frames
    }
    seconds = sum(weights[source] * length.seconds for source, length in lengths.items())
    if seconds < MIN_TIMED_SECONDS:
        return
    wait = 0.0
    for source, pace in workers.run(_seconds_a_frame, lengths):
        if not isinstance(pace, InputError):
            frames = lengths[source].frames
            modelled = min(frames, SAMPLED_CLIP_FRAMES) if settings.split == "file" else frames
            wait += weights[source] * (frames * pace + modelled * MODEL_SECONDS) / cores
    if seconds >= LONG_VIDEO_SECONDS or wait >= LONG_WAIT_SECONDS:
        log.warning(
            Message(
                f"Fitting about {seconds / 3600:,.1f} hours of video in "
                f"{counted(len(sources), 'file')}, which should take {_in_words(wait)} on "
                f"{counted(cores, 'core')}. For a first look at duplicates, ",
                Call("duplicates", quick=True),
                " reads only a sample of each file.",
            )
        )


def _sample(sources: Sequence[Source]) -> dict[Source, float]:
    """Some files, drawn in proportion to their bytes, and how many like it each stands for."""
    if len(sources) <= SAMPLED_FILES:
        return dict.fromkeys(sources, 1.0)
    sizes = np.array([_bytes(source) for source in sources])
    share = sizes.sum() / SAMPLED_FILES
    drawn = np.searchsorted(sizes.cumsum(), (np.arange(SAMPLED_FILES) + 0.5) * share)
    numbers, draws = np.unique(drawn, return_counts=True)
    return {sources[n]: times * share / sizes[n] for n, times in zip(numbers, draws, strict=True)}


def _bytes(source: Source) -> int:
    try:
        return Path(source.path).stat().st_size + 1
    except OSError:
        return 1


def _length(source: Source, beat: Beat) -> _Length:
    from dynkern.video.decoding import Video

    header = Video(source, beat=beat).header
    return _Length(header.seconds, header.frames) if header else _Length(0, 0)


def _seconds_a_frame(source: Source, beat: Beat) -> float:
    from dynkern.video.clip import SMALL_SIZE
    from dynkern.video.decoding import Video

    video, moments = Video(source, beat=beat), []
    middle = video.header.seconds / 2 if video.header and video.header.indexed else 0
    for frame in islice(video.frames((middle, np.inf), colour=False), TIMED_FRAMES):
        frame.values(SMALL_SIZE)
        moments.append(time.perf_counter())
    return (moments[-1] - moments[0]) / (len(moments) - 1) if len(moments) > 1 else 0


def _in_words(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return f"roughly {counted(round(seconds / 60), 'minute')}"
    return f"roughly {seconds / 3600:,.0f} hours"
