"""Two ways to tell that a change travels. Leaves, flames, shadows and clocks stay where they are.

A thing that is alone is followed as a blob, however slow it is. One that is fast, or that is in a
crowd or among moving shadows, is followed by its optical flow.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.timeline.measure.motion import SQUARE_PIXELS
from dynkern.timeline.measure.windows import STEP_SECONDS, TICKS_PER_SECOND

MIN_TRAVEL_CELLS = 2  # a thing goes at least this far
MIN_STEPS = 3  # and lasts at least this long
MAX_UNSTEADINESS = 0.5  # the difference between two of its velocities, over their size
STRIDES = 3  # a blob must make so many like moves in a row
STRIDE_STEPS = (1, 2, 4, 8, 16)  # the lengths of a move; a slow pace shows only over long ones

CELLS_A_STEP = STEP_SECONDS * TICKS_PER_SECOND / SQUARE_PIXELS  # at one pixel a tick
NEIGHBOURS = np.array([*product((-1, 0, 1), repeat=2)])


class Blob(NamedTuple):
    """Neighbouring cells of one step."""

    step: int
    cells: np.ndarray  # (rows, columns) bool
    corners: np.ndarray  # [[top, left], [bottom, right]], the last two exclusive
    area: int


def blobs(mask: np.ndarray, step: int) -> list[Blob]:
    if not mask.any():
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return [
        Blob(step, labels == label, np.array([[top, left], [top + height, left + width]]), area)
        for label, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1)
    ]


def travelling_blobs(changed: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The `changed` cells (steps, rows, columns) whose blob travels steadily at some time."""
    found = np.zeros_like(changed)
    for track in _tracks(changed):
        if len(track) > STRIDES and _travels(track, weights):
            for blob in track:
                found[blob.step] |= blob.cells
    return found


def _tracks(changed: np.ndarray) -> Iterator[list[Blob]]:
    """Each blob goes on from the largest one of the step before that it touches."""
    open_tracks: list[list[Blob]] = []
    for step, mask in enumerate(changed):
        continued = []
        for blob in sorted(blobs(mask, step), key=lambda blob: -blob.area):
            own = next((n for n, t in enumerate(open_tracks) if _touch(t[-1], blob)), None)
            continued.append([] if own is None else open_tracks.pop(own))
            continued[-1].append(blob)
        yield from open_tracks
        open_tracks = continued
    yield from open_tracks


def _touch(before: Blob, after: Blob) -> bool:
    gaps = np.maximum(before.corners[0] - after.corners[1], after.corners[0] - before.corners[1])
    return bool(gaps.max() <= 1)


def _travels(track: list[Blob], weights: np.ndarray) -> bool:
    """Does it make like strides in a row, which take both its front and its back along?"""
    centres = np.array(
        [np.average(np.argwhere(b.cells), 0, weights[b.step][b.cells]) for b in track]
    )
    corners = np.array([blob.corners for blob in track])
    for stride in (stride for stride in STRIDE_STEPS if STRIDES * stride < len(track)):
        whole = STRIDES * stride
        moves = centres[stride:] - centres[:-stride]
        strides = np.stack([moves[n : n + len(track) - whole] for n in range(0, whole, stride)])
        mean = strides.mean(axis=0)
        scatter = np.linalg.norm(strides - mean, axis=2).max(axis=0)
        steady = scatter < MAX_UNSTEADINESS * np.linalg.norm(mean, axis=1)
        # (starts, front and back, down and across): how far each side of the box has gone forward
        advance = (corners[whole:] - corners[:-whole]) * np.sign(mean)[:, None]
        if (steady & (advance.min(axis=1).max(axis=1) >= MIN_TRAVEL_CELLS)).any():
            return True
    return False


def travelling_flow(velocities: np.ndarray) -> np.ndarray:
    """The cells that carry one velocity along for long enough, and far enough.

    `velocities` is (steps, rows, columns, 2) pixels a tick, across and down; 0 if there is none.
    """
    moves = velocities[..., ::-1] * CELLS_A_STEP
    steps = _steps_behind(moves) + _steps_behind(-moves[::-1])[::-1] + 1
    return (steps >= MIN_STEPS) & (steps * np.linalg.norm(moves, axis=3) >= MIN_TRAVEL_CELLS)


def _steps_behind(moves: np.ndarray) -> np.ndarray:
    """For how many steps each cell can be traced back along its move, through cells like it."""
    behind, last = np.zeros(moves.shape[:3], np.int32), np.subtract(moves.shape[1:3], 1)
    moving = (moves[..., 0] != 0) | (moves[..., 1] != 0)
    busy = moving.any(axis=(1, 2))
    for step in np.flatnonzero(busy[1:] & busy[:-1]) + 1:
        own = moves[step][moving[step]]
        origins = np.rint(np.argwhere(moving[step]) - own).astype(int)
        around = origins[:, None] + NEIGHBOURS
        inside = around.clip(0, last)
        rows, columns = np.moveaxis(inside, 2, 0)
        differences = np.linalg.norm(moves[step - 1, rows, columns] - own[:, None], axis=2)
        alike = differences < MAX_UNSTEADINESS * np.linalg.norm(own, axis=1, keepdims=True)
        alike &= (around == inside).all(axis=2)
        behind[step][moving[step]] = ((behind[step - 1, rows, columns] + 1) * alike).max(axis=1)
    return behind
