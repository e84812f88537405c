"""From a stretch of small frames to a clip."""

import numpy as np

from dynkern.video import previews, timing
from dynkern.video.clip import Clip
from dynkern.video.splitting import Stretch


def assemble(stretch: Stretch, resolution: tuple[int, int], reader: str) -> Clip:
    timed = [frame for run in stretch.runs for frame in run]
    times = np.array([time for time, _ in timed])
    frames = np.stack([frame.values for _, frame in timed])
    if frames.dtype == np.uint8:
        frames = np.divide(frames, 255, dtype=np.float32)
    step = timing.usual_step(times)
    follows = np.diff(times, prepend=-np.inf) < timing.GAP * step
    firsts = np.cumsum([0, *map(len, stretch.runs)])
    follows[firsts[:-1]] = False
    thumbnail = preview = b""
    if pictures := [frame.colour for _, frame in timed if frame.colour is not None]:
        middle = int(np.searchsorted(firsts, len(times) // 2, side="right"))
        run = slice(firsts[middle - 1], firsts[middle])
        thumbnail = previews.thumbnail(pictures, frames)
        preview = previews.preview(pictures[run], times[run])
    return Clip(
        frames=frames,
        times=times,
        follows=follows,
        start=float(times[0]),
        end=float(times[-1] + step),
        rate=round(1 / step, 6),
        whole=stretch.whole,
        sampled=len(stretch.runs) > 1,
        resolution=resolution,
        reader=reader,
        thumbnail=thumbnail,
        preview=preview,
    )
