"""From a stretch of small frames to a clip."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from dynkern.video import previews, timing
from dynkern.video.clip import Clip
from dynkern.video.shrinking import Timed
from dynkern.video.splitting import Stretch


def assemble(
    stretch: Stretch, reader: str, colours: Callable[[list[Timed]], list[np.ndarray]]
) -> Clip:
    """`colours` gives the pictures of some frames, or none for feature vectors."""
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
    return Clip(
        frames=frames,
        times=times,
        follows=follows,
        start=float(times[0]),
        end=float(times[-1] + step),
        rate=round(1 / step, 6),
        whole=stretch.whole,
        sampled=stretch.sampled,
        resolution=timed[-1][1].resolution,
        reader=reader,
        thumbnail=previews.thumbnail(colours(previews.typical(timed))),
        preview=previews.preview(colours(previews.spaced(middle))),
        longer=assemble(stretch.longer, reader, colours) if stretch.longer else None,
    )
