"""Files that are pieces of one recording, though they share no frame.

The thresholds were chosen on halves of traffic, hockey, texture, silhouette and depth clips.
scripts/bench_pieces.py measures them on other footage.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from dynkern.basics.arrays import slices
from dynkern.compute.resources import Resources
from dynkern.copies.track import Track
from dynkern.learn import landmarks
from dynkern.neighbors.shortlist import shortlist

# The jump from the end of one piece to the start of the next is at most this many times ...
MAX_JUMP_TO_STEP = 1.6  # the change from step to step beside it,
MAX_JUMP_TO_DRIFT = 0.8  # the distance from either end to the other piece's moments in general,
MAX_JUMP_TO_RIVAL = 0.8  # and the jump to or from any other file.
# Pictures with little detail, such as silhouettes, meet by chance. They need one label, and this:
MAX_PLAIN_JUMP_TO_RIVAL = 0.5
NOISE_GREY_LEVELS = 0.3
MIN_DETAIL_GREY_LEVELS = 2.0
SAME_VIEW_CORRELATION, LIKE_VIEW_CORRELATION = 0.75, 0.5
VIEW_NEIGHBORS, VIEW_SAMPLE = 4, 2000  # files


class _FileSummary(NamedTuple):
    """What is compared of one file or, stacked, of many. Pictures are flattened."""

    ends: np.ndarray  # the first and the last picture
    changes: np.ndarray  # from each of those to the step beside it, in grey levels
    are_blank: np.ndarray
    mean: np.ndarray
    spread: np.ndarray  # of the pictures about their mean
    view: np.ndarray  # the fine detail of the mean, at unit length
    is_detailed: np.ndarray


class Pieces(NamedTuple):
    consecutive: list[tuple[int, int]]  # the second file goes on where the first one stops
    same_view: list[tuple[int, int]]


def find_pieces(tracks: Iterable[Track], classes: np.ndarray, resources: Resources) -> Pieces:
    """`classes` has a code for each file's label."""
    by_shape: dict[tuple[int, ...], dict[int, _FileSummary]] = defaultdict(dict)
    for file, track in enumerate(tracks):
        if track.has_pictures and track.seen.sum() >= 3:
            by_shape[track.frames.shape[1:]][file] = _summary(track)
    found = Pieces([], [])
    for summaries in (summaries for summaries in by_shape.values() if len(summaries) > 1):
        files = list(summaries)
        stacked = _FileSummary(*map(np.array, zip(*summaries.values(), strict=True)))
        views = _same_views(stacked, classes[files], resources)
        joins = _consecutive(stacked, classes[files], resources)
        found.consecutive.extend((files[a], files[b]) for a, b in joins)
        found.same_view.extend((files[a], files[b]) for a, b in views)
    return found


def _summary(track: Track) -> _FileSummary:
    steps = np.flatnonzero(track.seen)
    ends, beside = (track.frames[steps[at]].reshape(2, -1) for at in ([0, -1], [1, -2]))
    some = track.frames[steps[:: len(steps) // 64 + 1]].astype(np.float32)
    mean = some.mean(axis=0)
    detail = (mean - gaussian_filter(mean, 1.5))[2:-2, 2:-2]
    # Dividing by the local contrast keeps one strong edge from deciding the correlation.
    view = (detail / np.maximum(gaussian_filter(abs(detail), 2), 1)).ravel()
    return _FileSummary(
        ends=ends,
        changes=_apart(ends, beside),
        are_blank=track.blank[steps[[0, -1]]],
        mean=mean.ravel().astype(np.float16),
        spread=(some - mean).std(),
        view=(view / max(np.linalg.norm(view), 1e-6)).astype(np.float16),
        is_detailed=np.median(abs(detail)) >= MIN_DETAIL_GREY_LEVELS,
    )


def _apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The root mean square difference between the pictures in each row."""
    return np.sqrt(np.mean(np.subtract(a, b, dtype=np.float32) ** 2, axis=-1))


def _nearest(queries: np.ndarray, rows: np.ndarray, count: int, resources: Resources) -> np.ndarray:
    """Each file's nearest others, or -1 where there are too few."""
    return shortlist(queries, rows, count, resources, np.arange(len(rows))[:, None] + [0, 1])


def _consecutive(
    files: _FileSummary, classes: np.ndarray, resources: Resources
) -> Iterator[tuple[int, int]]:
    starts, ends, first = files.ends[:, 0], files.ends[:, 1], np.arange(len(files.ends))
    following, other_start = _nearest(ends, starts, 2, resources).T
    preceding, other_end = _nearest(starts, ends, 2, resources)[following].T
    jump = _apart(ends, starts[following])
    step = np.maximum(files.changes[:, 1], files.changes[following, 0]) + NOISE_GREY_LEVELS
    drift = np.minimum(
        np.hypot(_apart(ends, files.mean[following]), files.spread[following]),
        np.hypot(_apart(starts[following], files.mean), files.spread),
    )
    rival = np.minimum(
        np.where(other_start < 0, np.inf, _apart(ends, starts[other_start])),
        np.where(other_end < 0, np.inf, _apart(ends[other_end], starts[following])),
    )
    joined = (preceding == first) & ~files.are_blank[:, 1] & ~files.are_blank[following, 0]
    joined &= (jump < MAX_JUMP_TO_STEP * step) & (jump < MAX_JUMP_TO_DRIFT * drift)
    joined &= jump < np.where(files.is_detailed, MAX_JUMP_TO_RIVAL, MAX_PLAIN_JUMP_TO_RIVAL) * rival
    joined &= files.is_detailed | (classes == classes[following])
    return zip(first[joined].tolist(), following[joined].tolist(), strict=True)


def _same_views(
    files: _FileSummary, classes: np.ndarray, resources: Resources
) -> Iterator[tuple[int, int]]:
    """Fire and water change too fast to be followed across a cut, but their setting stays.

    A view that several classes share is that of a fixed camera, and tells nothing of the label.
    """
    views, some = files.view.astype(np.float32), landmarks.sample(len(classes), VIEW_SAMPLE)
    telling = files.is_detailed.copy()
    for rows in slices(len(views), 1024):
        alike = views[rows] @ views[some].T > LIKE_VIEW_CORRELATION
        telling[rows] &= ~(alike & (classes[rows, None] != classes[some])).any(axis=1)
    for others in _nearest(views, views, VIEW_NEIGHBORS, resources).T:
        same = (others >= 0) & (np.vecdot(views, views[others]) > SAME_VIEW_CORRELATION)
        same &= telling & telling[others] & (classes == classes[others])
        yield from zip(np.flatnonzero(same).tolist(), others[same].tolist(), strict=True)
