"""A program written against a release keeps working. Never regenerate a pin: add one."""

import json
from importlib import import_module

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


def test_every_flag_and_choice_remains(pin, run):
    now = surface.flags(run)
    for command, flags in pin["flags"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(now[command][flag]), (command, flag)


def test_columns_keep_their_names_and_order(pin, run):
    now = surface.columns(run)
    assert {line: now[line][: len(old)] for line, old in pin["columns"].items()} == pin["columns"]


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
def test_a_fresh_fit_gives_the_released_distances(pin, run, kind, error):
    now = surface.distances(kind)
    for kernel, released in pin[kind].items():
        np.testing.assert_allclose(now[kernel], released, rtol=error, err_msg=kernel)
