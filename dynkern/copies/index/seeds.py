"""From codes that match to seeds: the few pairs of moments from which stretches are grown."""

import numpy as np

from dynkern.copies.index.codes import BITS, BLOCK_STEPS, STILL
from dynkern.copies.stretch import MAX_SPEED
from dynkern.linalg.ranks import ranks_within
from dynkern.video.geometry import ORIENTATIONS

# Track `first` at `step` is like track `other` at `other_step`, once that is given an orientation.
# One of them shows only a crop of the other. Crops and orientations go by their numbers.
SEED = np.dtype(
    [
        ("first", np.int32),
        ("other", np.int32),
        ("step", np.int32),
        ("other_step", np.int32),
        ("crop", np.uint8),
        ("crop_of_first", np.bool_),
        ("orientation", np.uint8),
        ("strength", np.float32),
    ]
)

MAX_DIFFERING_BITS = 84  # between two codes that match
CHANCE_COSINE = 0.3  # two codes count for something only above this
MIN_STRENGTH = 0.22  # of a seed: one close match reaches it, or several in a row
SUPPORT_STEPS, SUPPORTERS = 24, 5  # a match is supported by so many on each side, this near
MOMENT_STEPS = 16  # a moment needs only one seed at each lag

# Where more than CROWD_FILES share a moment, each is paired for it with only the first
# CROWD_PARTNERS of them, and with as many of the closest.
CROWD_FILES, CROWD_PARTNERS = 50, 3


def strength(distances: np.ndarray) -> np.ndarray:
    return 1 - 2 * distances / BITS - CHANCE_COSINE


def supported(matches: np.ndarray) -> np.ndarray:
    """Add to each match the strength of those in line with it, and keep the strongest as seeds."""
    matches = _strongest(matches, 1)
    lag = matches["step"] - matches["other_step"]
    line = _numbered(*_pairing(matches), matches["step"] // BLOCK_STEPS, lag // 64)
    order = np.lexsort((matches["other_step"], line))
    matches, line = matches.take(order), line[order]
    own, total = matches["strength"], matches["strength"].copy()
    for shift in range(1, SUPPORTERS + 1):
        ours, theirs = (
            matches[name][shift:] - matches[name][:-shift] for name in ("step", "other_step")
        )
        fits = (line[shift:] == line[:-shift]) & (theirs > 0) & (theirs <= SUPPORT_STEPS)
        fits &= (ours > theirs / MAX_SPEED - 2) & (ours < theirs * MAX_SPEED + 2)
        total[shift:] += fits * own[:-shift]
        total[:-shift] += fits * own[shift:]
    matches["strength"] = total + 2 * own  # among equals, the closest match has the best crop
    return _strongest(matches.compress(total >= MIN_STRENGTH), MOMENT_STEPS)


def thinned(seeds: np.ndarray, crowded: set[int]) -> np.ndarray:
    """The seeds, but only a few for each moment that a crowd of files shares.

    `crowded` holds the moments that are known to be such, and gains those that are found.
    """
    seeds = seeds.take(np.argsort(-seeds["strength"], kind="stable"))
    here = moments(seeds["first"], seeds["step"], seeds["crop"])
    # A partner is another file at one moment. `best` is the place of its strongest seed.
    partners = _numbered(here, seeds["other"])
    _, best, partner = np.unique(partners, return_index=True, return_inverse=True)
    here, others = here[best], seeds["other"][best]
    names, counts = np.unique(here, return_counts=True)
    crowded.update(names[counts > CROWD_FILES].tolist())
    if not crowded:
        return seeds
    rank = np.minimum(ranks_within(here, others), ranks_within(here, best))
    return seeds.compress((~is_crowded(here, crowded) | (rank < CROWD_PARTNERS))[partner])


def is_crowded(some: np.ndarray, crowded: set[int]) -> np.ndarray:
    """The ends of a common opening match only some of its files, so the next moments count too."""
    return np.isin(some, np.add.outer(list(crowded), [-1, 0, 1]))


def swapped(seeds: np.ndarray) -> np.ndarray:
    """The same seeds, as seen from the other track."""
    turned = seeds.copy()
    for ours, theirs in ("first", "other"), ("step", "other_step"):
        turned[ours], turned[theirs] = seeds[theirs], seeds[ours]
    turned["crop_of_first"] = ~seeds["crop_of_first"]
    inverses = [ORIENTATIONS.index(orientation.inverse) for orientation in ORIENTATIONS]
    turned["orientation"] = np.take(inverses, seeds["orientation"])
    return turned


def moments(tracks: np.ndarray, steps: np.ndarray, crops: np.ndarray) -> np.ndarray:
    """A number for every two seconds of every track. Still pictures have numbers of their own."""
    return (2 * tracks.astype(np.int64) + (crops == STILL)) << 32 | steps // MOMENT_STEPS


def tracks_of(some: set[int]) -> list[int]:
    """The tracks that these moments lie in."""
    return sorted({moment >> 33 for moment in some})


def _pairing(seeds: np.ndarray) -> list[np.ndarray]:
    return [seeds["first"], seeds["other"], seeds["orientation"] + 8 * (seeds["crop"] == STILL)]


def _strongest(seeds: np.ndarray, steps: int) -> np.ndarray:
    """The strongest at about each lag, in each so many steps."""
    seeds = seeds.take(np.argsort(-seeds["strength"], kind="stable"))
    lag = seeds["step"] - seeds["other_step"]
    cells = _numbered(*_pairing(seeds), seeds["other_step"] // steps, (lag + 4) // 8)
    return seeds.take(np.unique(cells, return_index=True)[1])


def _numbered(*columns: np.ndarray) -> np.ndarray:
    """A number for each distinct row, in the rows' order."""
    order = np.lexsort(columns[::-1])
    fresh = np.logical_or.reduce([np.diff(column[order]) != 0 for column in columns])
    numbers = np.zeros(len(order), np.int64)
    numbers[order[1:]] = np.cumsum(fresh)
    return numbers
