"""A store remembers its searches, and an answer does not depend on what it remembers."""

import shutil

import numpy as np
import pytest

import dynkern
from dynkern.copies.align import pairs
from dynkern.copies.index import seeds
from tests.copies.films import film


@pytest.fixture
def add(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def add(store=None, **films):
        for name, frames in films.items():
            np.save(f"{name}.npy", frames)
        dynkern.fit([f"{name}.npy" for name in films], store=store, models="footage", jobs=1)

    return add


@pytest.fixture
def aligned(monkeypatch):
    """A list that gains the length of each pair's first track, as the pair is aligned."""
    seen, real = [], pairs.stretches_from
    monkeypatch.setattr(pairs, "stretches_from", lambda *g: seen.append(g[0].seconds) or real(*g))
    return seen


def afresh(**options):
    shutil.rmtree("dynkern.store/cache")
    return dynkern.overlaps(**options)


def names(table):
    return {(row["path"][:-4], row["other"][:-4]) for row in table}


def test_only_the_pairs_of_new_files_are_aligned(add, aligned):
    add(a=film(1, 4), b=film(1, 3, start=1), crop=film(2, 3)[:, :, 14:50])
    first = dynkern.overlaps()
    assert (dynkern.overlaps(), aligned) == (first, [4])
    add(whole=film(2, 5))  # only the old file's codes can find this pair
    found = dynkern.overlaps()
    assert (names(found), aligned) == ({("a", "b"), ("crop", "whole")}, [4, 3])
    assert afresh() == found


def test_a_file_that_was_fitted_anew_is_searched_anew(add):
    add(a=film(1, 3), b=film(1, 3) * 0.9)
    assert names(dynkern.overlaps()) == {("a", "b")}
    dynkern.remove("b.npy")
    add(b=film(2, 3))
    assert names(dynkern.overlaps()) == set()


def test_a_search_of_an_archive_notices_new_files_on_both_sides(add, aligned):
    add(a=film(1, 3), b=film(2, 4))
    add("archive", x=film(1, 3) * 0.9)
    assert names(dynkern.overlaps(against="archive")) == {("a", "x")}
    add(c=film(1, 2))
    add("archive", y=film(2, 4) * 0.9)
    assert names(dynkern.overlaps(against="archive")) == {("a", "x"), ("b", "y"), ("c", "x")}
    assert sorted(aligned) == [2, 3, 4]


def test_identical_files_are_aligned_once(add, aligned, monkeypatch):
    add(**dict.fromkeys("abcd", film(1, 3)), e=film(1, 2, start=1))
    found = dynkern.overlaps()
    assert (len(names(found)), aligned) == (10, [3])
    assert [*found[0].values()][:7] == ["a.npy", 0, 3, "b.npy", 0, 3, 1]
    monkeypatch.setattr(seeds, "CROWD_FILES", 3)
    monkeypatch.setattr(seeds, "CROWD_PARTNERS", 1)
    assert names(dynkern.overlaps()) == {("a", x) for x in "bcd"} | {(x, "e") for x in "abcd"}


def test_a_crowd_stays_connected_when_its_first_file_goes(add, monkeypatch):
    monkeypatch.setattr(seeds, "CROWD_FILES", 2)
    monkeypatch.setattr(seeds, "CROWD_PARTNERS", 1)
    add(**{name: film(1, 2) * (1 - n / 50) for n, name in enumerate("abcde")})
    dynkern.overlaps()
    dynkern.remove("a.npy")
    assert names(dynkern.overlaps()) >= {("b", other) for other in "cde"}
