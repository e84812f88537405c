"""Finding the groups of copies: neighbours are proposed, screened cheaply, and then verified."""

from collections.abc import Iterator

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.basics.progress import progress
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.copies.clipwise.alignment import Alignment, align, promise
from dynkern.copies.clipwise.copies import Mirrored, stills, stored_tracks
from dynkern.copies.clipwise.groups import Groups
from dynkern.copies.clipwise.tracks import Outline, Track
from dynkern.kernels.table import make_kernel
from dynkern.neighbors.nearest import is_large, nearest, nearest_known, overlapping
from dynkern.neighbors.shortlist import shortlist
from dynkern.store.clips import Clips

Pair = tuple[int, int]

BY_MOTION, BY_MIRROR, BY_STILL = 10, 4, 4  # neighbours of each clip
FARTHER_PAIRS = 10_000  # that are screened as well, which in a small store is all of them
# The promise that a pair needs, as a share of the least match; and that a farther pair needs.
NEAR_PROMISE, FAR_PROMISE = 0.8, 0.9
LEAST_SHARE = 0.55  # of the shorter clip
LEAST_WINDOW_SHARE = 0.4  # since a copy's windows may straddle the original's evenly
BATCH = 256  # clips whose tracks are held at once


def find_groups(
    clips: Clips, resources: Resources, D: np.ndarray | None, least_match: float, exact: bool
) -> list[list[int]]:
    groups = Groups(overlapping(clips))
    _join_identical(clips, groups)
    # Otherwise two copies of a film would chain all their windows into one group.
    groups.apart = overlapping(clips, reach=0.02)
    askers = leaders = groups.leaders()
    if least_match >= 1 or len(leaders) < 2:
        return groups.all()
    outlines, tried = _outlines(clips, leaders), set[Pair]()
    # Many copies fill each other's lists of neighbours, so each new group looks again as one.
    while len(askers) and len(leaders) > 1:
        near, far = _candidates(clips, askers, leaders, resources, D, exact)
        bars = dict.fromkeys(far, FAR_PROMISE) | dict.fromkeys(near, NEAR_PROMISE * least_match)
        hopeful = _screened(clips, {p: bar for p, bar in bars.items() if p not in tried}, outlines)
        tried.update(near, hopeful)
        joined = list(_join_verified(clips, groups, hopeful, least_match))
        leaders = groups.leaders()
        askers = np.unique([groups.leader(clip) for clip in joined]).astype(np.intp)
    return groups.all()


def verify(clips: Clips, tracks: dict[int, Track], a: int, b: int) -> Alignment:
    """The alignment of two clips, taken in an order that does not depend on their names."""
    a, b = sorted((a, b), key=lambda clip: clips.models.digests[clip])
    return align(tracks[a], tracks[b], _least_share(clips, a, b))


def _least_share(clips: Clips, a: int, b: int) -> float:
    whole = clips.table["whole"]
    windows = clips.manifest.settings.split == "windows" and not (whole[a] or whole[b])
    return LEAST_WINDOW_SHARE if windows else LEAST_SHARE


def _join_identical(clips: Clips, groups: Groups) -> None:
    """Clips of the very same frames; but blank ones only if their files are the same too."""
    table, firsts = clips.table, dict[object, int]()
    _, inverse, counts = np.unique(table["digest"], return_inverse=True, return_counts=True)
    repeated = np.flatnonzero(counts[inverse] > 1)
    for part in spans(len(repeated), 4096):
        rows = repeated[part]
        track = clips.models[rows].load(["track/mean", "track/scale"])
        spread = np.ptp(track["track/mean"].reshape(len(rows), -1), axis=1) + track["track/scale"]
        for clip, blank in zip(rows.tolist(), spread < 1e-6, strict=True):
            source = clips.ledger.fingerprints[clips.files[clip]], table["start"][clip]
            key = table["digest"][clip], source if blank else None
            groups.join(firsts.setdefault(key, clip), clip)


def _outlines(clips: Clips, rows: np.ndarray) -> dict[int, Outline]:
    outlines: dict[int, Outline] = {}
    rows = rows[np.argsort(clips.rows[rows])]  # as they lie on the disk
    with progress("Reading", len(rows)) as advance:
        for part in spans(len(rows), BATCH):
            outlines |= {clip: t.outline for clip, t in stored_tracks(clips, rows[part]).items()}
            advance(part.stop - part.start)
    return outlines


def _candidates(
    clips: Clips,
    askers: np.ndarray,
    among: np.ndarray,
    resources: Resources,
    D: np.ndarray | None,
    exact: bool,
) -> tuple[set[Pair], set[Pair]]:
    """Each of `askers` with its nearest in `among`, and with some that lie farther off."""
    blend, others, asking = make_kernel("blend"), clips.subset(among), clips.models[askers]
    own = np.searchsorted(among, askers)
    barred, sketches, pictures = (
        overlapping(others)[own],
        others.models.load(["sketch"])["sketch"],
        stills(others.models),
    )

    def closest(models: Models, count: int, roughly: bool) -> np.ndarray:
        if roughly:
            return shortlist(models.load(["sketch"])["sketch"], sketches, count, resources, barred)
        right = None if models is asking and len(askers) == len(among) else others.models
        return nearest(blend, models, right, count, resources, None, barred).index

    def pairs(index: np.ndarray) -> set[Pair]:
        both = np.column_stack([np.repeat(askers, index.shape[1]), among[index.ravel()]])
        return {(a, b) for a, b in np.sort(both[index.ravel() >= 0]).tolist() if a != b}

    near = [shortlist(pictures[own], pictures, BY_STILL, resources, barred)]
    if D is None:
        near.append(closest(asking, BY_MOTION, is_large(len(among), blend, exact)))
    else:
        near.append(nearest_known(D[np.ix_(askers, among)], BY_MOTION, barred).index)
    if not clips.manifest.features:
        near.append(closest(Mirrored(asking, clips.manifest.settings), BY_MIRROR, not exact))
    farther = FARTHER_PAIRS // len(askers)
    far = pairs(closest(asking, farther, roughly=True)) if farther > BY_MOTION else set()
    return pairs(np.hstack(near)), far


def _screened(clips: Clips, bars: dict[Pair, float], outlines: dict[int, Outline]) -> list[Pair]:
    """The pairs whose promise clears their bar, the most promising first."""
    hopeful = []
    with progress("Screening", len(bars)) as advance:
        for (a, b), bar in bars.items():
            if (value := promise(outlines[a], outlines[b], _least_share(clips, a, b))) >= bar:
                hopeful.append((-value, a, b))
            advance(1)
    return [(a, b) for _, a, b in sorted(hopeful)]


def _join_verified(
    clips: Clips, groups: Groups, pairs: list[Pair], least_match: float
) -> Iterator[int]:
    """Join the pairs that prove to be copies, and yield a clip of each."""
    with progress("Verifying", len(pairs)) as advance:
        for part in spans(len(pairs), BATCH // 2):
            open_pairs = [pair for pair in pairs[part] if groups.may_join(*pair)]
            tracks = stored_tracks(clips, (clip for pair in open_pairs for clip in pair))
            for a, b in open_pairs:
                if groups.may_join(a, b) and verify(clips, tracks, a, b).match >= least_match:
                    groups.join(a, b)
                    yield a
            advance(part.stop - part.start)
