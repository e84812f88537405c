"""All that two given tracks share."""

from dataclasses import replace

import numpy as np

from dynkern.compute.resources import DEFAULT_MEMORY
from dynkern.copies.align.find import THOROUGH, asked
from dynkern.copies.align.still import still_stretches
from dynkern.copies.align.stretches import verified
from dynkern.copies.index.lookup import seeds_of
from dynkern.copies.index.seeds import swapped
from dynkern.copies.index.shards import shards
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track

PLAIN = 2400**2  # pairs of steps, up to which every code is compared with every other


def shared(track: Track, other: Track, *, idle: bool = False) -> list[Stretch]:
    """The stretches in order of `start`. With `idle`, footage in which nothing moves counts too."""
    if not track.is_like(other):
        return []
    other = replace(other)  # a track that is given twice is its own copy, and no repeat
    exact = len(track) * len(other) <= PLAIN
    ours, theirs = (
        seeds_of(
            asked([a], False, None if exact else THOROUGH),
            shards([b], DEFAULT_MEMORY, exact),
            DEFAULT_MEMORY,
        )
        for a, b in ((track, other), (other, track))
    )
    found = verified(track, other, np.concatenate([ours, swapped(theirs)]), idle)
    return found or (still_stretches(track, other) if idle else [])
