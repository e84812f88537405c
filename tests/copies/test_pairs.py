import numpy as np
import pytest

from dynkern.copies.align import pairs
from dynkern.copies.index.codes import LOOK
from dynkern.copies.index.seeds import SEED


def tried(monkeypatch, strengths, patience, copies=(), looks=()):
    """The pairs that get verified, in order. Numbers stand in for the tracks."""
    seeds, order = np.zeros(len(strengths), SEED), []
    seeds["first"], seeds["other"] = np.transpose(list(strengths))
    seeds["strength"] = list(strengths.values())
    seeds["view"] = [LOOK if pair in looks else 0 for pair in strengths]

    def verified(first, other, own, idle):
        assert own[["first", "other"]].tolist() == [(first, other)]
        order.append((first, other))
        return ["a stretch"] if (first, other) in copies else []

    monkeypatch.setattr(pairs, "verified", verified)
    found = list(pairs.verified_pairs(seeds, range(10), range(10), 2**20, False, patience))
    assert [(pair.first, pair.other) for pair in found] == [p for p in order if p in copies]
    return order


# Track 0 is the best partner of none of 7, 8 and 9.
STRENGTHS = {(0, 7): 1, (0, 8): 3, (0, 9): 2, (1, 7): 5, (2, 8): 5, (3, 9): 5}
REST = [(1, 7), (2, 8), (3, 9)]


@pytest.mark.parametrize(
    ("options", "of_track_0"),
    [
        ({"patience": None}, [7, 8, 9]),
        ({"patience": 1}, [8]),
        ({"patience": 1, "copies": [(0, 8)]}, [8, 9]),
        ({"patience": 1, "looks": [(0, 8)]}, [9]),
    ],
)
def test_weaker_partners_are_tried_until_patience_runs_out(monkeypatch, options, of_track_0):
    assert tried(monkeypatch, STRENGTHS, **options) == [(0, n) for n in of_track_0] + REST


def test_a_pair_is_tried_for_the_sake_of_its_other_track(monkeypatch):
    assert tried(monkeypatch, {(0, 7): 1, (0, 8): 3}, patience=1) == [(0, 8), (0, 7)]
