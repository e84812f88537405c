"""From codes that match to the few moments that are worth verifying."""

import numpy as np

from dynkern.copies.framing import ORIENTATIONS
from dynkern.copies.index.codes import BITS, BLOCK, LOOK

# Track `first` at `step` is like track `other` at `other_step`, once that is given an orientation.
# One of them shows only a view of the other. Views and orientations go by their numbers.
SEED = np.dtype(
    [
        ("first", np.int32),
        ("other", np.int32),
        ("step", np.int32),
        ("other_step", np.int32),
        ("view", np.uint8),
        ("view_of_first", np.bool_),
        ("orientation", np.uint8),
        ("strength", np.float32),
    ]
)

RADIUS = 84  # bits in which two codes that match may differ
CHANCE = 0.3  # the cosine of two codes from which on they count for something
STRONG = 0.22  # the least strength of a seed: one close match, or several in a row
NEAR = 24  # steps within which matches support each other
NEIGHBOURS = 5
CELL = 16  # steps that need only one seed

CROWD = 50  # files that may share a moment before each is paired with only
FEW = 3  # the first so many of them, and the closest so many


def strength(distances: np.ndarray) -> np.ndarray:
    return 1 - 2 * distances / BITS - CHANCE


def supported(matches: np.ndarray) -> np.ndarray:
    """The best of the matches that, with those before and after them, are too good for chance."""
    matches = _best_of(matches, 1)
    lag = matches["step"] - matches["other_step"]
    line = _numbered(*_pairing(matches), matches["step"] // BLOCK, lag // 64)
    order = np.lexsort((matches["other_step"], line))
    matches, line = matches[order], line[order]
    own, total = matches["strength"], matches["strength"].copy()
    for shift in range(1, NEIGHBOURS + 1):
        ours, theirs = (
            matches[name][shift:] - matches[name][:-shift] for name in ("step", "other_step")
        )
        fits = (line[shift:] == line[:-shift]) & (theirs > 0) & (theirs <= NEAR)
        fits &= (ours > 0.62 * theirs - 2) & (ours < 1.6 * theirs + 2)
        total[shift:] += fits * own[:-shift]
        total[:-shift] += fits * own[shift:]
    kept = total >= STRONG
    matches["strength"] = total + 2 * own  # among equals, the closest match has the best view
    return _best_of(matches[kept], CELL)


def thinned(seeds: np.ndarray, crowded: set[int]) -> np.ndarray:
    """The seeds, but only a few for each moment that a crowd of files shares.

    `crowded` holds the moments that are known to be such, and gains those that are found.
    """
    seeds = seeds[np.argsort(-seeds["strength"], kind="stable")]
    here = moments(seeds["first"], seeds["step"], seeds["view"])
    # Each file's best seed at each moment, in the order of the moments and then of the files.
    pairs, best, pair_of = np.unique(
        _numbered(here, seeds["other"]), return_index=True, return_inverse=True
    )
    names, starts, counts = np.unique(here[best], return_index=True, return_counts=True)
    crowded.update(names[counts > CROWD].tolist())
    if not crowded:
        return seeds
    by_number = np.arange(len(pairs)) - np.repeat(starts, counts)
    by_strength = np.empty_like(by_number)
    by_strength[np.lexsort((best, here[best]))] = by_number
    # The ends of a common opening match only some of its files, so the crowd spreads to them.
    spread = np.add.outer(list(crowded), [-1, 0, 1])
    kept = ~np.isin(here[best], spread) | (np.minimum(by_number, by_strength) < FEW)
    return seeds[kept[pair_of]]


def swapped(seeds: np.ndarray) -> np.ndarray:
    """The same seeds, as seen from the other track."""
    turned = seeds.copy()
    for ours, theirs in ("first", "other"), ("step", "other_step"):
        turned[ours], turned[theirs] = seeds[theirs], seeds[ours]
    turned["view_of_first"] = ~seeds["view_of_first"]
    turned["orientation"] = np.take(
        [ORIENTATIONS.index(o.inverse) for o in ORIENTATIONS], seeds["orientation"]
    )
    return turned


def moments(tracks: np.ndarray, steps: np.ndarray, views: np.ndarray) -> np.ndarray:
    """A number for every two seconds of every track. How they look has numbers of its own."""
    return (2 * tracks.astype(np.int64) + (views == LOOK)) << 32 | steps // CELL


def _pairing(seeds: np.ndarray) -> list[np.ndarray]:
    return [seeds["first"], seeds["other"], seeds["orientation"] + 8 * (seeds["view"] == LOOK)]


def _best_of(seeds: np.ndarray, cell: int) -> np.ndarray:
    """The strongest at about each lag, in each so many steps."""
    seeds = seeds[np.argsort(-seeds["strength"], kind="stable")]
    lag = seeds["step"] - seeds["other_step"]
    cells = _numbered(*_pairing(seeds), seeds["other_step"] // cell, (lag + 4) // 8)
    return seeds[np.unique(cells, return_index=True)[1]]


def _numbered(*columns: np.ndarray) -> np.ndarray:
    """A number for each distinct row, in the rows' order."""
    order = np.lexsort(columns[::-1])
    fresh = np.logical_or.reduce([column[order][1:] != column[order][:-1] for column in columns])
    numbers = np.zeros(len(order), np.int64)
    numbers[order[1:]] = np.cumsum(fresh)
    return numbers
