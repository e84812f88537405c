"""The pieces of the method, each against a plainer route."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import logm

from dynkern.linalg.ranks import median_picture
from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.camera.recordings import CameraRecording
from dynkern.timeline.measure import cells
from dynkern.timeline.measure.flow import FlowFinder
from dynkern.timeline.measure.motion import motions
from dynkern.timeline.measure.texture import MIN_ROUNDNESS, Texture
from dynkern.timeline.measure.windows import MARGIN_SECONDS, STEP_SECONDS, windows, with_margins
from dynkern.timeline.scores import RecordingScores
from dynkern.timeline.spots import Spot
from dynkern.timeline.things.finding import find_things
from dynkern.timeline.usual.oddness import Reason, UsualMotion
from dynkern.timeline.usual.sample import ROW_SAMPLE, CellSample
from dynkern.timeline.usual.usual import Usual
from dynkern.video.settings import Region
from tests.timeline.street import RATE, cross, empty, grey, texture


def test_distance_between_vectors_is_that_of_means_and_matrix_logarithms():
    bags = np.random.default_rng(0).gamma(2, size=(2, 200, 9)) * [[[1]], [[1.5]]]
    bordered = np.dstack([bags, np.ones((2, 200))])
    one, other = cells.gaussian_vectors(bordered.swapaxes(1, 2) @ bordered / 200)
    logs = [logm(np.eye(9) + np.cov(bag.T, bias=True) / cells.VARIANCE_FLOOR) for bag in bags]
    means = cells.MEAN_WEIGHT * np.linalg.norm(bags[0].mean(axis=0) - bags[1].mean(axis=0))
    assert np.linalg.norm(one - other) == pytest.approx(
        np.hypot(means, np.linalg.norm(logs[0] - logs[1]))
    )


@pytest.mark.parametrize("speed", [1, -2.5])
def test_cells_carry_the_velocity_of_what_moves(speed):
    frames = empty(4)
    cross(frames, 0, speed, texture(1, 24, 24))
    [window] = windows(zip(np.arange(40) / RATE, grey(frames), strict=True))
    found = cells.moving_cells(motions(window), range(25, 31), step=5)
    assert np.median(found["velocity"], axis=0) == pytest.approx([speed, 0], abs=0.3)


def test_the_flow_follows_a_small_thing_that_leaps_further_than_its_size():
    before, after = np.full((2, 120, 180), 128, np.uint8)
    before[50:58, 60:68] = after[47:55, 77:85] = grey(texture(1, 8, 8, grain=2) / 2)
    flow = FlowFinder().between(before, after)
    assert np.median(flow[50:58, 60:68], axis=(0, 1)) == pytest.approx([17, -3], abs=0.5)


def test_a_thing_that_vanishes_has_not_leapt_to_its_lookalike():
    before, after = np.full((2, 120, 180), 128, np.uint8)
    thing = grey(texture(1, 8, 8, grain=2) / 2)
    before[50:58, 60:68], before[70:78, 40:48], after[70:78, 42:50] = thing + 3, thing, thing
    flow = FlowFinder().between(before, after)
    assert np.median(flow[70:78, 42:50], axis=(0, 1)) == pytest.approx([2, 0], abs=0.5)


def test_windows_give_each_step_once_with_its_margins_and_pass_over_gaps():
    times = np.r_[0:23.2:0.1, 100:104:0.1]
    found = list(windows((time, np.zeros((1, 1))) for time in times))
    assert [step for window in found for step in window.steps] == [*range(60), *range(200, 208)]
    for window in found:
        start, end = (
            window.steps.start * STEP_SECONDS - MARGIN_SECONDS,
            window.steps.stop * STEP_SECONDS + MARGIN_SECONDS,
        )
        assert window.times.tolist() == [time for time in times if start <= time <= end]


def sample_of(blocks):
    sample = CellSample(rows=1)
    for block in blocks:
        sample.add(block)
    return sample


def test_faded_cells_keep_their_places_in_proportion_to_their_weight():
    old, new = np.zeros((2, 5000), cells.CELL)
    old["step"], new["step"], new["recording"] = np.arange(5000), np.arange(5000), 1
    sample = sample_of([old])
    sample.fade(0.25)
    sample.add(new)
    assert sample.cells["recording"].mean() == pytest.approx(1 / 1.25, abs=0.05)


@pytest.mark.parametrize("total", [0, 3, 10, 23])
@pytest.mark.parametrize("margin", [0, 2, 7])
def test_runs_give_each_item_once_with_its_margins(total, margin):
    runs = list(with_margins(range(total), 5, margin))
    assert [held[n] for held, own in runs for n in own] == [*range(total)]
    for held, own in runs:
        assert held == [
            *range(max(held[own[0]] - margin, 0), min(held[own[-1]] + margin + 1, total))
        ]


def test_the_median_picture_is_numpys():
    pictures = np.random.default_rng(0).integers(0, 256, (9, 4, 5), np.uint8)
    assert (median_picture(pictures) == np.median(pictures, axis=0)).all()


def test_a_cells_change_is_the_weaker_direction_of_a_least_squares_remainder():
    background, other = np.random.default_rng(0).normal(size=(2, 12, 12)).astype(np.float32)
    one, its = Texture(2 * background + 0.5 * other), Texture(background)
    slopes, known = (np.column_stack([t.across.ravel(), t.down.ravel()]) for t in (one, its))
    [gain], *_ = np.linalg.lstsq(known.reshape(-1, 1), slopes.ravel())
    stronger, weaker = np.linalg.svd(slopes - gain * known, compute_uv=False) / 12
    assert weaker > MIN_ROUNDNESS * stronger
    assert one.change_from(its) == pytest.approx(weaker, rel=1e-3)


def test_the_sample_is_bounded_covers_all_the_time_and_keeps_quiet_places():
    blocks = np.zeros((50, 101), cells.CELL)
    blocks["step"], blocks["column"][:, 0] = np.arange(50)[:, None], 7
    blocks["recording"] = np.arange(101)
    sample = sample_of(blocks)
    assert len(sample.cells) == ROW_SAMPLE
    assert sample.seen.tolist() == [5050]
    assert np.count_nonzero(sample.cells["column"] == 7) == 50
    assert np.median(sample.cells["step"]) == pytest.approx(25, abs=4)


def test_losing_a_moment_leaves_the_rest_of_the_sample_as_it_was():
    blocks = np.zeros((50, 40), cells.CELL)
    blocks["step"], blocks["column"] = np.arange(50)[:, None], np.arange(40)
    whole, less = (
        set(sample_of(some).cells[["step", "column"]].tolist())
        for some in (blocks, np.delete(blocks, 3, axis=0))
    )
    assert len(whole & less) > 0.95 * ROW_SAMPLE


def test_distances_agree_with_a_sorted_list():
    random, block = np.random.default_rng(0), np.zeros(60, cells.CELL)
    block["vector"] = random.normal(size=(60, 54)) + random.uniform(0, 3, (60, 1))
    band = UsualMotion(sample_of([block]), sample_of([]), 1, 0).bands[0]
    vectors, others = band.cells["vector"].astype(float), random.random((60, 60)) < 0.4
    expected = [
        min(
            np.linalg.norm(one),
            np.sort(np.linalg.norm(vectors[kept] - one, axis=1))[band.neighbors - 1],
        )
        for one, kept in zip(vectors, others, strict=True)
    ]
    assert band.distances(band.cells, others) == pytest.approx(expected, rel=1e-4)


def test_two_things_whose_motion_touches_are_two_sightings():
    changes, watched = np.zeros((40, 9, 12), np.float32), np.ones((9, 12), bool)
    moving = np.zeros((40, 9, 12), cells.CELL)
    moving["step"], moving["row"], moving["column"] = np.indices(moving.shape)
    changes[10:14, 3:5, 1:3] = changes[10:14, 3:5, 7:9] = 0.2
    steps = zip(moving.reshape(40, -1), changes, strict=True)
    [things] = find_things(0, steps, watched)
    assert things.covered[11, 3, 1:9].all()
    corners = things.sightings["corners"][things.sightings["step"] == 11]
    assert corners.tolist() == [[[3, 1], [5, 3]], [[3, 7], [5, 9]]]


def going(velocity, steps, column):
    """Cells that are all alike, but for their velocity, time and place."""
    block = np.zeros(len(steps), cells.CELL)
    block["velocity"], block["certainty"] = (velocity, 0), 1
    block["step"], block["column"] = steps, column
    return block


@pytest.mark.parametrize(
    ("seen", "odd"),
    [
        ([going(2, range(200), 0)], True),
        ([going(2, [0] * 200, 0)], False),
        ([going(2, range(200), 9)], True),
        ([going(2, range(450), 9), going(-2, [0, 50, 100], 0)], False),
    ],
    ids=["one-way lane", "one passer-by", "new to the scene", "known at its place"],
)
def test_a_direction_is_odd_only_against_many_separate_sightings(seen, odd):
    learnt = UsualMotion(sample_of(seen), sample_of([]), steps=500, own_steps=100)
    [oddness], _ = learnt.oddness(going(-2, [999], 0))
    assert oddness > 1.4 if odd else oddness < 0.2


@pytest.mark.parametrize(
    ("minutes", "arrivals", "covered_share", "crowded", "common"),
    [
        (1, 9, 0.2, False, True),
        (1, 5, 0.2, False, False),
        (1, 5, 0.2, True, True),
        (60, 90, 0.05, False, True),
        (60, 70, 0.05, False, False),
        (1, 1, 0.7, False, True),
    ],
    ids=["a stream", "a few", "a crowd", "a long trickle", "now and then", "a queue"],
)
def test_things_are_common_where_they_keep_coming_or_stay(
    minutes, arrivals, covered_share, crowded, common
):
    usual = Usual((1, 1))
    usual.steps = 120 * minutes
    usual.crowded_steps = crowded * usual.steps
    usual.arrivals[:], usual.covered_steps[:] = arrivals, covered_share * usual.steps
    assert usual.common_places().item() is common


@pytest.mark.parametrize(("covered_share", "common"), [(0.05, True), (0.001, False)])
def test_a_place_beside_a_busy_one_counts_with_it_only_if_it_is_well_used(covered_share, common):
    usual = Usual((1, 10))
    usual.steps = 7200
    usual.arrivals[:], usual.covered_steps[:] = 3, covered_share * usual.steps
    usual.arrivals[0, 0] = 1000
    assert usual.common_places()[0, [0, -1]].tolist() == [True, common]


def test_events_are_very_odd_or_long_and_a_higher_sensitivity_gives_more():
    file = CameraFile(None, scored=True, normal=False, last_frame_time=49.8)
    file.probe = SimpleNamespace(rate=10)
    line = RecordingScores(CameraRecording([file], 0), Region(0, 0, 96, 60))
    scores = np.full(100, 0.8)  # ordinary motion
    scores[4:6], scores[8:10] = 3, 3  # very odd, twice in quick succession
    scores[20:22], scores[40:43], scores[80:] = 1.4, 1.7, 1.3
    for step, score in enumerate(scores):
        line.record(step, [Spot(score, Reason.SPEED, 0, 0, 1, 1)])

    def spans(sensitivity):
        return [event.span for event in line.events(sensitivity)]

    assert spans(1) == [(2, 5), (40, 49.9)]
    assert spans(1.5) == [(2, 5), (20, 21.5), (40, 49.9)]
    assert spans(3) == [(2, 5), (10, 11), (20, 21.5), (40, 49.9)]
    assert spans(10) == spans(3)
    assert spans(0.1) == []
