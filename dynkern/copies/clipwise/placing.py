"""Where in a stored file a query lies, by aligning it with the clips around a neighbour."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from dynkern.copies.clipwise.alignment import Alignment, align, overlay, promise
from dynkern.copies.clipwise.copies import is_sampled, stored_tracks
from dynkern.copies.clipwise.tracks import Track
from dynkern.store.clips import Clips

LEAST_SHARE = 0.5  # of the shorter side, that must meet the other
LEAST_EXCERPT_SHARE = 0.2  # since the end of a file, or what lies between samples, is not stored
ALWAYS_ALIGNED, LEAST_PROMISE = 3, 0.55  # the most promising few, and then any with this much
LEAST_MATCH = 0.5  # below which an alignment is taken for chance
SURE_MATCH = 0.9


@dataclass(frozen=True)
class Placing:
    clip: int  # the stored clip that holds the most of the query
    start: float  # seconds in the file
    end: float
    lag: float  # a time in the file, less the same moment's time in the query
    doubt: float  # from 0 for the very same frames to 1 for a mere look-alike
    match: float | None  # None when it was placed by its looks alone
    mirrored: bool


def places(clips: Clips, query: Track, neighbors: Iterable[int], own: range) -> Iterator[Placing]:
    """Wherever the query shows in or around `neighbors`. The clips in `own` are left out."""
    stretches: list[np.ndarray] = []
    for clip in neighbors:
        if not any(_is_covered(clips, clip, s, query) for s in stretches):
            stretches.append(_stretch(clips, clip, query.seconds, own))
    if not stretches:
        return
    covers = [_cover(clips, stretch) for stretch in stretches]
    tracks = stored_tracks(clips, (clip for cover in covers for clip in cover))
    files = [Track.joined([tracks[clip] for clip in cover]) for cover in covers]
    shares = [_least_share(clips.table[stretch[0]]) for stretch in stretches]
    promises = np.array(
        [promise(f.outline, query.outline, s) for f, s in zip(files, shares, strict=True)]
    )
    for rank, i in enumerate(np.argsort(-promises, kind="stable")):
        hopeful = rank < ALWAYS_ALIGNED or promises[i] >= LEAST_PROMISE
        doubt, found = _best_fit(files[i], query, shares[i], hopeful)
        if doubt < 1:
            match = found.match if found.match >= LEAST_MATCH else None
            span = _span(clips, stretches[i], query, found.lag)
            yield Placing(*span, found.lag, doubt, match, found.mirrored)


def _least_share(row: np.ndarray) -> float:
    return LEAST_SHARE if row["whole"] and not is_sampled(row) else LEAST_EXCERPT_SHARE


def _best_fit(file: Track, query: Track, share: float, hopeful: bool) -> tuple[float, Alignment]:
    def doubt(found: Alignment) -> float:
        return ((1 - found.match) / (1 - LEAST_MATCH)) ** 2

    fits = [(1.0, Alignment())]
    if laid := overlay(file, query, share):
        difference, found = laid
        fits.append((min(doubt(found), difference**4), found))
    if hopeful and fits[-1][1].match < SURE_MATCH:
        found = align(file, query, share)
        fits.append((doubt(found), found))
    return min(fits, key=lambda fit: fit[0])


def _span(clips: Clips, stretch: np.ndarray, query: Track, lag: float) -> tuple[int, float, float]:
    rows, start = clips.table[stretch], query.times[0] + lag
    end = start + query.seconds
    held = np.minimum(rows["end"], end) - np.maximum(rows["start"], start)
    return int(stretch[np.argmax(held)]), max(start, 0), min(end, rows["end"].max())


def _stretch(clips: Clips, clip: int, reach: float, own: range) -> np.ndarray:
    """The clips of the same file that come within `reach` seconds of this one."""
    file, table = np.flatnonzero(clips.files == clips.files[clip]), clips.table
    near = table["end"][file] > table["start"][clip] - reach
    near &= table["start"][file] < table["end"][clip] + reach
    return file[near & ((file < own.start) | (file >= own.stop))]


def _is_covered(clips: Clips, clip: int, stretch: np.ndarray, query: Track) -> bool:
    """Would any placing of the query that is centred in this clip lie within the stretch?"""
    start, end, margin = clips.table["start"], clips.table["end"], query.seconds / 2
    return bool(
        stretch[0] <= clip <= stretch[-1]
        and start[stretch[0]] <= max(start[clip] - margin, 0)
        and end[clip] + margin <= end[stretch[-1]]
    )


def _cover(clips: Clips, stretch: np.ndarray) -> list[int]:
    """As few of these clips as hold all their frames."""
    start, end = clips.table["start"], clips.table["end"]
    cover = [int(stretch[0])]
    for clip, following in zip(stretch[1:], [*stretch[2:], None], strict=False):
        if following is None or start[following] > end[cover[-1]] + 1e-3:
            cover.append(int(clip))
    return cover
