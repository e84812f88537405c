"""Every release opens the stores of those before it. Never regenerate a fixture: add one.

Each fixture holds windows of the sample clips, and has been through a removed file, a compact, a
later fit, a removed window and a move. Format 2 began with one model, and gained the rest later.
Format 3 also has given vectors. The JSON beside each is what its release read from it.
"""

import json
import shutil
import signal

import h5py
import numpy as np
import pytest

import dynkern
from dynkern.store.records import FORMAT
from tests.store.dying import die_at
from tests.support import ROOT

FORMATS = range(1, FORMAT + 1)
AMBER = {kind: ROOT / f"data/clips/{kind}/{kind}-amber.mp4" for kind in ("rain", "waves")}


def copy_of(version, folder):
    return shutil.copytree(ROOT / f"tests/data/format-{version}.store", folder / "old.store")


def contents(store):
    return {path.name: path.read_bytes() for path in (store / "segments").iterdir()}


def assert_whole(store, version, keys=None):
    expected = json.loads((ROOT / f"tests/data/format-{version}.json").read_text())
    keys, rows = keys or expected["clips"][0], dynkern.list_clips(store=store)
    assert [[row[k] for k in keys] for row in rows] == [
        [c[k] for k in keys] for c in expected["clips"]
    ]
    for kernel, distances in expected["distances"].items():
        found = dynkern.gram(store=store, kernel=kernel, distance=True).matrix[0]
        np.testing.assert_allclose(found, distances, rtol=1e-3, err_msg=kernel)


@pytest.mark.parametrize("version", FORMATS)
def test_it_opens_whole_unchanged_and_stays_whole_when_rewritten(version, tmp_path):
    before = contents(store := copy_of(version, tmp_path))
    health = dynkern.check(store=store)
    assert (health.clips, health.damaged, health.incomplete) == (5, [], [])
    assert_whole(store, version)
    dynkern.export(tmp_path / "old.h5", store=store)
    assert contents(store) == before
    dynkern.compact(store=store)
    for rewritten in (store, tmp_path / "old.h5"):
        assert_whole(rewritten, version)
        assert dynkern.check(store=rewritten).damaged == []


@pytest.mark.parametrize("version", FORMATS)
def test_new_clips_join_it_and_find_their_originals_though_those_are_gone(version, tmp_path):
    store = copy_of(version, tmp_path)
    [hit] = dynkern.search(AMBER["waves"], store=store, k=1)
    assert ("waves-amber" in hit["clip"], hit["match"] > 0.7) == (True, True)
    assert dynkern.fit(AMBER["waves"], store=store).clips == 2
    [row] = dynkern.overlaps(store=store)
    assert ["waves-amber" in row[side] for side in ("path", "other")] == [True, True]


def test_format_1_gains_its_models_through_a_kill_and_then_keeps_its_release_away(tmp_path):
    store = copy_of(1, tmp_path)
    for kind, video in AMBER.items():
        dynkern.relocate(f"/archive/clips/{kind}-amber.mp4", video, store=store)
    before = contents(store)
    assert die_at(1, "fit", "--store", store) == -signal.SIGKILL
    report = dynkern.fit(store=store)
    assert (report.files, report.completed, list(report.skipped)) == (0, 2, ["clips/moved.mp4"])
    assert (dynkern.fit(store=store).completed, dynkern.check(store=store).damaged) == (0, [])
    assert before.items() <= contents(store).items()
    assert_whole(store, 1, keys=["start", "end", "order"])

    # Format 1's release looks at these two, and refuses a higher number.
    assert json.loads((store / "segments/store.json").read_text())["format"] == FORMAT
    with h5py.File(max((store / "segments").glob("[!.]*.h5"))) as file:
        assert file.attrs["format"] == FORMAT


def test_the_given_vectors_of_format_3_are_read(tmp_path):
    found = dynkern.gram(store=copy_of(3, tmp_path), kernel="cosine").matrix
    vectors = np.arange(15).reshape(5, 3) - 4  # those that the fixture was given
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(found, units @ units.T, atol=1e-6)
