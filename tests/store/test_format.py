"""Every release opens the stores of those before it. Never regenerate a fixture: add one.

format-1.store holds windows of the sample clips, and has been through a removed file, a compact,
a later fit, a removed window and a move. format-1.json is what its release read from it.
"""

import json
import shutil

import numpy as np
import pytest

import dynkern
from tests.support import ROOT

EXPECTED = json.loads((ROOT / "tests/data/format-1.json").read_text())


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(ROOT / "tests/data/format-1.store", tmp_path / "old.store")


def assert_whole(store):
    rows = dynkern.list_clips(store=store)
    assert [{key: row[key] for key in EXPECTED["clips"][0]} for row in rows] == EXPECTED["clips"]
    for kernel, distances in EXPECTED["distances"].items():
        found = dynkern.gram(store=store, kernel=kernel, distance=True).matrix[0]
        np.testing.assert_allclose(found, distances, rtol=1e-3, err_msg=kernel)


def test_format_1_opens_whole_and_stays_so_when_rewritten(store, tmp_path):
    health = dynkern.check(store=store)
    assert (health.clips, health.damaged, health.incomplete) == (5, [], [])
    assert_whole(store)
    dynkern.compact(store=store)
    dynkern.export(tmp_path / "old.h5", store=store)
    assert_whole(tmp_path / "old.h5")


def test_new_clips_join_format_1_and_find_their_originals(store):
    video = ROOT / "data/clips/waves/waves-amber.mp4"
    assert "waves-amber" in dynkern.search(video, store=store, k=1)[0]["clip"]
    assert dynkern.fit(video, store=store).clips == 2
    assert {"waves-amber" in row["clip"] for row in dynkern.duplicates(store=store)} == {True}
