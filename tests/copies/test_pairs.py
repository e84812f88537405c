import numpy as np
import pytest

from dynkern.copies.align import pairs
from dynkern.copies.index.codes import STILL
from dynkern.copies.index.seeds import SEED
from tests.copies.films import film, track

TRACKS = [track(film(number, 0.2)) for number in range(10)]


def tried(monkeypatch, strengths, max_look_alikes, copies=(), stills=()):
    """The pairs that get aligned. Those in `copies` prove to be such."""
    seeds, aligned = np.zeros(len(strengths), SEED), set()
    seeds["first"], seeds["other"] = np.transpose(list(strengths))
    seeds["strength"] = list(strengths.values())
    seeds["crop"] = [STILL if pair in stills else 0 for pair in strengths]

    def stretches_from(first, other, own, idle):
        pair = TRACKS.index(first), TRACKS.index(other)
        assert own[["first", "other"]].tolist() == [pair]
        aligned.add(pair)
        return ["a stretch"] if pair in copies else []

    monkeypatch.setattr(pairs, "stretches_from", stretches_from)
    found = pairs.aligned_pairs(
        seeds, TRACKS, TRACKS, pairs.AlignOptions(False, 0, max_look_alikes), 2**20, 1
    )
    assert {pair[:2] for pair in found} == aligned & set(copies)
    return aligned


# Track 0 is the best partner of none of 7, 8 and 9.
STRENGTHS = {(0, 7): 1, (0, 8): 3, (0, 9): 2, (1, 7): 5, (2, 8): 5, (3, 9): 5}
REST = {(1, 7), (2, 8), (3, 9)}


@pytest.mark.parametrize(
    ("options", "of_track_0"),
    [
        ({"max_look_alikes": None}, [7, 8, 9]),
        ({"max_look_alikes": 1}, [8]),
        ({"max_look_alikes": 1, "copies": [(0, 8)]}, [7, 8, 9]),
        ({"max_look_alikes": 1, "copies": [(1, 7)]}, [7, 8]),
        ({"max_look_alikes": 1, "stills": [(0, 8)]}, [9]),
    ],
)
def test_weaker_partners_are_tried_unless_the_best_were_refused(monkeypatch, options, of_track_0):
    assert tried(monkeypatch, STRENGTHS, **options) == {(0, n) for n in of_track_0} | REST


def test_a_pair_is_tried_for_the_sake_of_its_other_track(monkeypatch):
    assert tried(monkeypatch, {(0, 7): 1, (0, 8): 3}, max_look_alikes=1) == {(0, 8), (0, 7)}
