"""From a stretch of small frames to a clip."""

from dataclasses import replace
from itertools import chain

import numpy as np

from dynkern.video import previews, timing
from dynkern.video.clip import Clip
from dynkern.video.frames import Timed
from dynkern.video.splitting import Stretch


def assemble(stretch: Stretch, reader: str) -> Clip:
    timed = list(chain(*stretch.runs))
    times = np.array([time for time, _ in timed])
    frames = np.array([frame.values for _, frame in timed])
    if frames.dtype == np.uint8:
        frames = np.divide(frames, 255, dtype=np.float32)
    step = timing.usual_step(times)
    follows = np.diff(times, prepend=-np.inf) < timing.GAP * step
    firsts = np.cumsum([0, *map(len, stretch.runs)])
    follows[firsts[:-1]] = False
    middle = stretch.runs[int(np.searchsorted(firsts, len(times) // 2, side="right")) - 1]
    last = timed[-1][1]
    return Clip(
        frames=frames,
        times=times,
        follows=follows,
        start=float(times[0]),
        end=float(times[-1] + step),
        rate=round(1 / step, 6),
        whole=stretch.whole,
        sampled=stretch.sampled,
        resolution=last.resolution,
        reader=reader,
        thumbnail=b"" if last.colour is None else previews.thumbnail(timed),
        preview=b"" if last.colour is None else previews.preview(middle),
        longer=assemble(stretch.longer, reader) if stretch.longer else None,
    )


def illustrated(clip: Clip, glimpses: list[list[Timed]]) -> Clip:
    """A clip that was read in grey, with pictures from a run in colour and some other frames."""
    run, *others = glimpses
    if not run:  # damage hides it
        return clip
    choices = [*run[:: max(1, len(run) // 3)], *chain(*others)]
    return replace(clip, thumbnail=previews.thumbnail(choices), preview=previews.preview(run))
