import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory.features import Rbf, linear
from dynkern.theory.polygons import corners, polygon_kernel

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
ARROW = np.array([(0, 0), (4, 1), (0, 3), (1, 1.5), (-1, 1)])


def test_corners_of_a_right_triangle():
    expected = [[0.75, 1, 0, 1], [1, 1.25, -0.8, 0.6], [1.25, 0.75, -0.6, 0.8]]
    assert corners([(0, 0), (4, 0), (0, 3)]) == pytest.approx(np.array(expected))


def test_the_kernel_is_the_mean_over_all_starts_of_a_walk_round_both():
    X, Y, steps = corners(SQUARE), corners(ARROW), np.arange(7)
    walks = [
        Rbf(0.5)(X[(i + steps) % 4], Y[(j + steps) % 5]).diagonal().mean()
        for i, j in np.ndindex(4, 5)
    ]
    assert polygon_kernel(SQUARE, ARROW) == pytest.approx(np.mean(walks))


def test_start_pose_size_direction_and_closing_do_not_matter():
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    expected = polygon_kernel(ARROW, ARROW)
    for same in (np.roll(ARROW, 2, axis=0), 3 * ARROW @ turn + 7, ARROW[::-1], [*ARROW, ARROW[0]]):
        assert polygon_kernel(same, ARROW) == pytest.approx(expected)


def test_any_features_and_any_kernel():
    value = polygon_kernel(SQUARE, ARROW, features=np.array, kappa=linear)
    assert value == pytest.approx(SQUARE.mean(axis=0) @ ARROW.mean(axis=0))


def test_a_segment_is_refused():
    with pytest.raises(UsageError, match="three distinct"):
        polygon_kernel([(0, 0), (1, 1), (0, 0)], SQUARE)
