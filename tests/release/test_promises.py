"""A program written against a release keeps working. Never regenerate a pin: add one."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import dynkern
from tests.release import surface
from tests.support import ROOT, SIZE

PINS = {path.stem: json.loads(path.read_text()) for path in ROOT.glob("tests/data/release-*.json")}
FIT = {"size": SIZE, "order": 4, "center": True, "crop": True, "fps": None, "skip_frames": 0}
FIT |= {"split": "file", "clip_frames": 120, "stride": None, "count": 10, "seed": 0}
RESOURCES = {"jobs": 1, "memory": "1G", "device": "cpu", "scheduler": None}
TRACE = {"kernel": "trace", "lambda_": 0.5, "noise": "shared", "start": "first", "view": "pixels"}
TRACE |= {"background": False, "weight": np.ones(SIZE[::-1]), "normalize": True}


@pytest.fixture(params=PINS)
def pin(request):
    return PINS[request.param]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: cli(*arguments).out


def pinned(part):
    """The entries of one part of every pin, for the tests that are too slow to run for each."""
    return [entry for pin in PINS.values() for entry in pin.get(part, {}).items()]


def test_every_flag_and_choice_remains(run):
    now = surface.flags(run)
    for command, flags in pinned("flags"):
        for flag, choices in flags.items():
            assert set(choices) <= set(now[command][flag]), (command, flag)


def test_columns_keep_their_names_and_order(run):
    now = surface.columns(run)
    for line, released in pinned("columns"):
        assert now[line][: len(released)] == released, line


def test_every_public_name_takes_the_calls_that_it_took(pin):
    names = surface.names()
    for name, released in pin["names"].items():
        now = {p[0]: (place, *p[1:]) for place, p in enumerate(names[name])}
        for place, (parameter, kind, default) in enumerate(released):
            if kind == "VAR_KEYWORD":  # the next test passes these
                continue
            new_place, new_kind, new_default = now.pop(parameter)
            if kind != "KEYWORD_ONLY":
                assert (new_place, new_kind) == (place, kind), (name, parameter)
            # No kernel means the store's own, which for a released store is the blend.
            same = new_default == default or (parameter, new_default) == ("kernel", "None")
            # No order means 10, less the delays that a series shows no need of.
            same |= (name, parameter) == ("dynkern.theory.systems.System.fit", "order")
            assert default is None or same, (name, parameter)
        required = [p for p, (_, kind, default) in now.items() if not default and "VAR" not in kind]
        assert required == [], name


def test_the_keywords_that_748b582_added_without_names_remain():
    settings = {"region": (0, 0, 32, 24), "stabilize": "unstable", "delays": False}
    arrays = list(surface.frames())[:2]
    clips = dynkern.Collection.from_arrays(arrays, models=["blend", "pixels"], jobs=1, **settings)
    assert clips.gram(mirror_blind=True).matrix.shape == (2, 2)
    model = clips.model(0)
    for field in ("A", "C", "Q", "r", "x0", "P", "mean", "states", "rate", "poles"):
        assert np.isfinite(getattr(model, field)).all(), field


def test_the_errors_are_where_the_manual_said():
    assert (
        import_module("dynkern.errors").UsageError
        is dynkern.errors.UsageError
        is dynkern.UsageError
    )


def test_the_options_that_were_released_without_names_remain(waves):
    report = dynkern.fit("clips", **FIT)
    assert (report.files, report.clips, report.unchanged, report.skipped) == (0, 0, 12, {})
    assert dynkern.explore("clips", timeout=5, **FIT, **TRACE, **RESOURCES).unchanged == 12
    result = dynkern.gram(**TRACE, **RESOURCES)
    assert (result.matrix.shape, result.clips) == ((12, 12), result.against)
    assert dynkern.gram(kernel="compound", q=2).kernel == "compound --q 2"
    assert dynkern.gram(kernel="fredholm", s=2).kernel == "fredholm --s 2.0"
    assert "rbf" not in dynkern.gram(kernel="nonlinear", base="rbf", width=1, landmarks=4).kernel
    for question in (dynkern.embed, dynkern.cluster, dynkern.outliers):
        assert len(question(**TRACE, **RESOURCES)) == 12
    assert len(dynkern.search("clips/down/0.npy", **TRACE, **RESOURCES)) == 10
    assert dynkern.classify("folders", **TRACE, **RESOURCES) == []
    assert dynkern.evaluate("folders", **TRACE, **RESOURCES)[0]["clips"] == 12
    assert dynkern.duplicates(**RESOURCES).skipped == {}
    dynkern.heatmap(**TRACE, **RESOURCES)
    assert (waves / "heatmap.png").exists()
    health = dynkern.check()
    assert (health.clips, health.damaged, health.incomplete) == (12, [], [])


@pytest.mark.parametrize(("kind", "error"), [("frames", 1e-3), ("features", 1e-3), ("video", 1e-2)])
def test_a_fresh_fit_gives_the_released_distances(run, kind, error):
    now = surface.distances(kind)
    for kernel, released in pinned(kind):
        np.testing.assert_allclose(now[kernel], released, rtol=error, err_msg=kernel)


def test_vectors_compare_with_those_that_a_release_gave():
    for _, released in pinned("vectors"):
        np.testing.assert_allclose(surface.vector(), released, atol=2e-3)


def test_the_sample_films_give_the_released_answers(run):
    assert_same_answers(surface.answers(surface.fit_films()), pinned("films"))


def assert_same_answers(now, released):
    """Times may differ by a step of a track, which is an eighth of a second."""
    for question, rows in released:
        assert now[question] == [pytest.approx(row, abs=0.13) for row in rows], question


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """What 748b582 left after `duplicates --move-to spare --parts`, with its caches."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "tests/data/748b582.store", "dynkern.store")
    read = json.loads((ROOT / "tests/data/748b582.json").read_text())
    for clip in map(Path, read["clips"]):
        clip.parent.mkdir(exist_ok=True)
        shutil.copy(surface.FILMS / clip.name, clip)
    moves = (ROOT / "tests/data/748b582-moves.csv").read_bytes()
    listed = Path("spare/dynkern-moves-20261227T123727Z-54b405.csv")
    listed.write_bytes(moves.replace(b"/tmp/archive", bytes(tmp_path)))
    return read


def test_a_store_that_748b582_wrote_opens_whole(archive):
    health = dynkern.check()
    assert (health.clips, health.damaged, health.incomplete) == (3, [], [])
    for row, released in zip(dynkern.list_clips(), archive["clips"].values(), strict=True):
        assert released.items() <= row.items()
    for kernel, released in archive["distances"].items():
        now = dynkern.gram(kernel=kernel, distance=True, jobs=1).matrix[0]
        np.testing.assert_allclose(now, released, rtol=1e-3, err_msg=kernel)


def test_the_moves_that_748b582_listed_are_undone_and_found_again(archive):
    dynkern.relocate("/tmp/archive", Path.cwd())
    restored = dynkern.restore("spare")
    assert (len(restored), restored.skipped) == (2, {})
    for row in dynkern.list_clips():
        path = Path(row["path"])
        assert path.parent == Path("videos").resolve()
        assert path.read_bytes() == (surface.FILMS / path.name).read_bytes()
    assert_same_answers(surface.answers("dynkern.store"), archive["films"].items())
