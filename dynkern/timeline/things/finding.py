"""Finding the things in unbroken footage, from the cells and the change of texture of each step."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np

from dynkern.timeline.measure.blocks import save_working_file
from dynkern.timeline.measure.texture import MIN_CHANGE
from dynkern.timeline.measure.windows import with_margins
from dynkern.timeline.things.tracks import (
    Blob,
    blobs,
    travelling_blobs,
    travelling_flow,
)

# A cell's noise floor is the highest of three. A change's strength is its size over that floor.
MIN_NOISE_FLOOR = 0.03
TIMES_THE_GRAIN = 4.5  # the grain is the lower quartile of the change over the cells of the step
TIMES_THE_PLACE = 2.5  # the median change at that place over about a minute, which is high on water

STIRRING_STRENGTH = 2.5  # a change that goes nowhere must be this strong to be a thing
GUST_QUANTILE = 0.8  # gusts of wind reach this quantile of a place's change over time
FRAME_WEIGHT = 0.5  # a single frame has more grain than a median, and every shadow's edge
MIN_CERTAINTY = 0.35  # of a cell whose flow is followed
RUN_STEPS, MARGIN_STEPS = 80, 30  # handled at once, and looked at on each side of those
CORE_SHARE = 0.25  # a thing's box holds its cells with this share of the strongest change

SIGHTING = np.dtype(  # one thing in one step
    [
        ("step", np.int32),
        ("corners", np.int16, (2, 2)),  # [[top, left], [bottom, right]] in cells
        ("area", np.int16),
        ("strength", np.float32),
        ("velocity", np.float32, 2),  # as a cell's; 0 for a thing too slow for the flow
    ]
)


@dataclass(frozen=True)
class Things:
    """The things of some steps of one recording."""

    steps: np.ndarray  # (T,)
    covered: np.ndarray  # (T, rows, columns) bool
    cells: np.ndarray  # the CELL records of their motion
    sightings: np.ndarray  # SIGHTING records

    def save(self, path: Path) -> None:
        save_working_file(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            return cls(*(saved[field.name] for field in fields(cls)))

    def without(self, steps: np.ndarray) -> "Things":
        kept = ~np.isin(self.steps, steps)
        cells, sightings = (r[~np.isin(r["step"], steps)] for r in (self.cells, self.sightings))
        return Things(self.steps[kept], self.covered[kept], cells, sightings)

    def shifted(self, shift: np.ndarray) -> "Things":
        """Moved by so many rows and columns, as to where they were before the camera's knock."""
        if not shift.any():
            return self
        cells, sightings, shape = self.cells.copy(), self.sightings.copy(), self.covered.shape[1:]
        covered = self.covered
        for axis, (name, by, size) in enumerate(zip(("row", "column"), shift, shape, strict=True)):
            cells[name] = (cells[name] + by).clip(0, size - 1)
            covered = covered.take(np.arange(size) - by, axis + 1, mode="clip")
        sightings["corners"] += shift.astype(np.int16)
        return replace(self, covered=covered, cells=cells, sightings=sightings)


def find_things(
    first: int, steps: Iterable[tuple[np.ndarray, np.ndarray]], watched: np.ndarray
) -> Iterator[Things]:
    """`steps` gives the cells and the change of each step, from the step numbered `first`.

    `watched` (rows, columns) is False for the cells that the user wants ignored.
    """
    for held, run in with_margins(steps, RUN_STEPS, MARGIN_STEPS):
        cells = [own[watched[own["row"], own["column"]]] for own, _ in held]
        measured = _measure(cells, np.stack([change for _, change in held]))
        covered, strength = _thing_cells(measured, watched)
        numbers = np.arange(first, first + len(run))
        kept, sightings = [], list[tuple[object, ...]]()
        for number, index in zip(numbers.tolist(), run, strict=True):
            own = cells[index][covered[index][cells[index]["row"], cells[index]["column"]]]
            own["thickness"] = _thickness(covered[index])[own["row"], own["column"]]
            kept.append(own)
            for blob in blobs(covered[index], number):
                sightings += _sightings(blob, strength[index], own)
        yield Things(numbers, covered[run], np.concatenate(kept), np.array(sightings, SIGHTING))
        first += len(run)


class _CellMeasures(NamedTuple):
    """Each field is (steps, rows, columns)."""

    median_change: np.ndarray  # of texture, in the step's median picture
    change: np.ndarray  # in that picture or in single frames, whichever is larger
    noise_floor: np.ndarray
    gust_floor: np.ndarray  # higher than the noise floor at a place that often stirs
    moving: np.ndarray  # bool
    velocities: np.ndarray  # with a last axis for across and down; 0 where the flow is uncertain


def _measure(cells: list[np.ndarray], median_change: np.ndarray) -> _CellMeasures:
    change, moving = median_change.copy(), np.zeros(median_change.shape, bool)
    velocities = np.zeros((*change.shape, 2), np.float32)
    for step, own in enumerate(cells):
        place = step, own["row"], own["column"]
        moving[place] = True
        change[place] = np.maximum(change[place], FRAME_WEIGHT * own["change"])
        velocities[place] = own["velocity"] * (own["certainty"] >= MIN_CERTAINTY)[:, None]
    grain = np.quantile(median_change, 0.25, axis=(1, 2), keepdims=True)
    noise = np.maximum(TIMES_THE_GRAIN * grain, TIMES_THE_PLACE * np.median(change, axis=0))
    noise = noise.clip(MIN_NOISE_FLOOR)
    # A parked car differs from the background for long, but that does not make its place restless.
    gusts = np.quantile(median_change * _widened(moving, 1), GUST_QUANTILE, axis=0)
    gust_floor = np.maximum(noise, TIMES_THE_PLACE * gusts)
    return _CellMeasures(median_change, change, noise, gust_floor, moving, velocities)


def _thing_cells(cells: _CellMeasures, watched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which cells of each step belong to a thing, and the strength of each cell's change."""
    # A thing that is alone travels as a blob. Its fainter cells count, to keep the blob whole.
    faint = cells.median_change > cells.noise_floor * MIN_CHANGE / MIN_NOISE_FLOOR
    travels = travelling_blobs(faint & watched, cells.median_change)

    # A hand that reaches in goes nowhere, but it stirs where nothing else does.
    stirs = _solid((cells.median_change > cells.gust_floor) & watched) & _widened(cells.moving, 1)
    stirs = _for_three_steps(stirs & (cells.median_change > STIRRING_STRENGTH * cells.noise_floor))

    # A busy lane never rests, so what flows along it need not stand out from its place.
    changed = (cells.change > MIN_CHANGE) & watched
    flows = travelling_flow(cells.velocities * _widened(changed, 1)[..., None])
    covered = travels | stirs | (_widened(travels | stirs | flows, 2) & (changed | cells.moving))

    # Waves flow along a flag too, so a flow has a strength only where it stands out.
    passes = _widened(flows, 1) & (cells.change > cells.gust_floor)
    return covered, cells.change / cells.noise_floor * (travels | stirs | passes)


def _for_three_steps(masks: np.ndarray) -> np.ndarray:
    """The cells that are part of a run of three steps, each near the one before."""
    near, middles = _widened(masks, 2), np.zeros_like(masks)
    middles[1:-1] = masks[1:-1] & near[:-2] & near[2:]
    near = np.pad(_widened(middles, 2), [(1, 1), (0, 0), (0, 0)])
    return masks & (near[:-2] | near[1:-1] | near[2:])


def _widened(masks: np.ndarray, cells: int) -> np.ndarray:
    square = np.ones((2 * cells + 1,) * 2, np.uint8)
    return np.stack([cv2.dilate(mask.view(np.uint8), square) for mask in masks]).view(bool)


def _solid(masks: np.ndarray) -> np.ndarray:
    """The cells that are part of some full square of 2 × 2."""
    rows = masks[:, 1:] & masks[:, :-1]
    squares = np.pad(rows[..., 1:] & rows[..., :-1], [(0, 0), (1, 1), (1, 1)])
    rows = squares[:, 1:] | squares[:, :-1]
    return rows[..., 1:] | rows[..., :-1]


def _thickness(mask: np.ndarray) -> np.ndarray:
    """Half the width of the thickest part of a thing that lies near each cell."""
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return cv2.dilate(depth, np.ones((7, 7), np.uint8))


def _sightings(blob: Blob, strength: np.ndarray, cells: np.ndarray) -> Iterator[tuple[object, ...]]:
    """The motion of two things may touch, so each separate core of strong change is a sighting."""
    strong = blob.cells & (strength >= CORE_SHARE * strength[blob.cells].max())
    for area in blobs(_widened(strong[None], 1)[0] & blob.cells, blob.step):
        core = np.argwhere(area.cells & strong)
        own = cells[area.cells[cells["row"], cells["column"]]]
        velocity = own["certainty"] @ own["velocity"] / (own["certainty"].sum() + 0.5)
        corners = core.min(axis=0), core.max(axis=0) + 1
        yield blob.step, corners, len(core), strength[area.cells].max(), velocity
