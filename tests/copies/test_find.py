from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from dynkern.compute import parallel
from dynkern.copies.align.find import against, among, shared
from dynkern.copies.index import seeds
from dynkern.copies.index.codes import whole_codes
from dynkern.copies.index.table import keyed
from dynkern.video.geometry import ORIENTATIONS
from tests.copies.films import film, times, track


@pytest.fixture(scope="module")
def library():
    return [
        track(film(1, 10)),
        track(film(2, 10)),
        track(film(1, 3, start=5)[..., ::-1], film(3, 3), film(2, 3, start=1)),
        track(film(2, 6, start=4, speed=0.8)[:, :, 14:50]),
        track(film(4, 10, ground=1)),
    ]


def test_a_code_has_one_entry_however_its_picture_is_oriented():
    whole = track(film(1, 2))

    def entries(orientation):
        [codes] = whole_codes(replace(whole, frames=orientation.apply(whole.frames)), 1)
        return keyed(codes, np.zeros(len(codes)))

    plain, *turned = map(entries, ORIENTATIONS)
    for other in turned:
        assert (other.lists == plain.lists).all()
        assert (other.bits == plain.bits).all()


def test_the_index_finds_what_plain_products_find(library):
    found, exact = list(among(library)), list(among(library, exact=True))
    assert [pair[:2] for pair in found] == [pair[:2] for pair in exact] == [(0, 2), (1, 2), (1, 3)]
    for ours, theirs in zip(found, exact, strict=True):
        assert_allclose(times(ours.stretches), times(theirs.stretches), atol=0.13)


def test_a_pair_depends_neither_on_other_tracks_nor_on_the_memory(library):
    found = list(among(library))
    assert list(among(library, memory=2**20)) == found
    assert [pair.stretches for pair in among(library[1:3])] == [found[1].stretches]


def test_a_query_finds_its_sources_and_its_crops(library):
    found = list(against([library[1].during(0.5, 9.5)], library[2:]))
    assert [pair.other for pair in found] == [0, 1]
    assert_allclose(times(found[1].stretches), [[4, 8.8, 0, 6]], atol=0.06)


def test_repeats_are_listed_only_when_asked_for():
    tracks = [track(film(1, 3), film(2, 2), film(1, 3))]
    assert list(among(tracks)) == []
    [pair] = among(tracks, repeats=True)
    assert_allclose(times(pair.stretches), [[0, 3, 5, 8]], atol=0.3)


def test_a_crowd_is_paired_with_few_and_stays_connected(monkeypatch):
    monkeypatch.setattr(seeds, "CROWD_FILES", 6)
    monkeypatch.setattr(seeds, "CROWD_PARTNERS", 1)
    tracks = [track(film(0, 2), film(number + 1, 2)) for number in range(12)]
    tracks[11] = track(film(0, 2), film(10, 2), noise=0.02)
    found = {pair[:2]: pair.stretches for pair in among(tracks)}
    assert len(found) <= 3 * len(tracks)
    assert {(0, other) for other in range(1, 12)} <= found.keys()
    assert np.ptp(times(found[9, 11])[0, :2]) == pytest.approx(4, abs=0.01)


def loop(turns, noise, start=0):
    return track(np.tile(film(1, 1.52), (turns, 1, 1))[start:], noise=noise)


@pytest.mark.parametrize("start", [0, 11])
def test_a_loop_is_compared_in_its_simplest_alignment(start):
    [pair] = among([loop(20, 0.01), loop(20, 0.03, start)])
    lag = start / 25
    assert_allclose(times(pair.stretches), [[lag, 30.4, 0, 30.4 - lag]], atol=0.06)


def test_a_loop_repeats_itself_in_one_stretch():
    [pair] = among([track(np.tile(film(1, 2), (12, 1, 1)))], repeats=True)
    assert_allclose(times(pair.stretches), [[0, 22, 2, 24]], atol=0.06)


def test_a_pair_that_cannot_share_enough_is_left_out():
    opening, calm = film(0, 2), film(5, 5, spots=0)
    tracks = [track(opening, film(1, 5)), track(opening, film(2, 5))]
    assert [len(among(tracks, min_share=share)) for share in (0.25, 0.55)] == [1, 0]
    # Calm footage has no seeds, but the stretch runs on through it.
    [pair] = among([track(opening, calm, noise=n) for n in (0, 0.01)], min_share=0.55)
    assert_allclose(times(pair.stretches), [[0, 7, 0, 7]], atol=0.06)


def test_workers_give_the_same_answer(library):
    seconds = np.full(5, parallel.MIN_WORKER_SECONDS)
    pairs = [(library[2], other) for other in library]
    assert list(parallel.starmap(shared, pairs, seconds, 2)) == [shared(*pair) for pair in pairs]
