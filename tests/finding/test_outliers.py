import numpy as np
import pytest

import dynkern
from dynkern.api.base import read_clips
from dynkern.compute.matrices import distances
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.learn.outliers import outlier_scores
from tests.finding.conftest import fitted
from tests.finding.scenes import scene, stem

ODD = {"shaky", "racing0", "racing1", "racing2", "racing3"}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    clips = {f"take{seed}": scene(seed, 30) for seed in range(20, 36)}
    clips |= {f"racing{seed}": scene(seed, 30, ground=5, pace=8) for seed in range(4)}
    shifts = np.random.default_rng(0).integers(-1, 2, (30, 2))
    shaken = zip(scene(50, 30), shifts, strict=True)
    clips["shaky"] = np.stack([np.roll(frame, shift, (0, 1)) for frame, shift in shaken])
    return fitted(tmp_path_factory.mktemp("mixed"), clips)


def test_intruders_come_first_though_they_resemble_each_other(mixed):
    table = dynkern.outliers(store=mixed)
    assert {stem(row["clip"]) for row in table[:5]} == ODD
    assert (np.diff([row["score"] for row in table]) <= 0).all()
    assert all("racing" in row["nearest"] for row in table if "racing" in row["clip"])


def test_intruders_come_first_against_normal_clips(mixed, library):
    assert {stem(row["clip"]) for row in dynkern.outliers(store=mixed, against=library)[:5]} == ODD


def test_the_shortlist_gives_the_same_ranking(mixed, library, as_large):
    for against in (None, library):
        short, exact = (
            dynkern.outliers(store=mixed, against=against, exact=e) for e in (False, True)
        )
        assert [row["clip"] for row in short] == [row["clip"] for row in exact]


@pytest.mark.parametrize("against", [False, True])
def test_windows_are_scored_without_those_that_overlap_them(films, against):
    clips, resources = read_clips(films), Resources(jobs=1)
    D, start, end = (
        distances(clips, make_kernel("blend"), resources),
        *(clips.table[k] for k in ("start", "end")),
    )
    shared = np.minimum.outer(end, end) - np.maximum.outer(start, start) > 0.01
    ranked = np.sort(np.where(shared & np.equal.outer(clips.files, clips.files), np.inf, D))
    expected = ranked[:, :5].mean(axis=1) if against else ranked[:, 6]  # the 7th, of 24 clips
    table = dynkern.outliers(store=films, against=films if against else None)
    scores = {row["clip"]: row["score"] for row in table}
    np.testing.assert_allclose([scores[name] for name in clips.names], expected, rtol=1e-4)
    if not against:
        np.testing.assert_allclose(outlier_scores(clips, D), expected, rtol=1e-4)


def test_one_clip_and_identical_clips_are_explained(cli, twins, single):
    alone, alike = (cli("outliers", "--store", store) for store in (single, twins))
    assert (alone.status, "--against" in alone.err) == (2, True)
    assert [row["score"] for row in alike.rows] == ["0.0"] * 3
    assert "identical" in alike.err
