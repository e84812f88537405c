import inspect
import multiprocessing
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import dynkern
from dynkern import Collection
from dynkern.kernels.table import KERNELS
from tests.support import KINDS, SIZE, wave

ARRAYS = {f"{kind}{n}": wave(kind, 1000 * k + n) for k, kind in enumerate(KINDS) for n in range(4)}
LABELS = [name[:-1] for name in ARRAYS]


@pytest.fixture(scope="module")
def clips():
    return Collection.from_arrays(ARRAYS, size=SIZE, order=4)


def test_arrays_give_what_a_store_of_them_gives_and_write_nothing(waves, monkeypatch):
    stored = Collection.open(waves / "dynkern.store")
    (empty := waves / "empty").mkdir()
    monkeypatch.chdir(empty)
    monkeypatch.setenv("TMPDIR", str(empty))
    clips = Collection.from_arrays(ARRAYS, size=SIZE, order=4)
    for kernel in KERNELS.keys() - {"series", "cosine", "joint"}:
        found, expected = (c.gram(kernel=kernel, distance=True).matrix for c in (clips, stored))
        np.testing.assert_allclose(found, expected, rtol=1e-5, err_msg=kernel)
    for question in (Collection.outliers, Collection.cluster, Collection.embed):
        column = question(clips).columns[1]
        found, expected = ([row[column] for row in question(c)] for c in (clips, stored))
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-6)
    assert list(empty.iterdir()) == []


def test_clips_keep_the_order_and_the_names_that_they_were_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("z").mkdir()  # a name is no path
    clips = Collection.from_arrays({"z": wave(frames=9), 7: wave(frames=5)}, models="pixels", fps=5)
    assert (clips.names, len(clips)) == (["z", "7"], 2)
    assert [len(clips.model(clip).states) for clip in ("z", "7", 1)] == [9, 5, 5]
    assert clips.list_clips()[0]["end"] == 1.8
    assert Collection.from_arrays(np.stack([wave()] * 11), models="bag").names[-2:] == ["9", "10"]


def test_a_model_rebuilds_its_frames_and_has_their_rhythm(clips):
    model, frames = clips.model("quick0"), ARRAYS["quick0"].reshape(40, -1)
    error = frames - model.mean - model.states @ model.C.T
    assert np.mean(error**2) == pytest.approx(model.r, rel=1e-3)
    assert np.abs(np.abs(np.angle(model.poles)) - 1.6).min() < 0.1
    assert (model.order, clips.model("quick0", view="patches").C.shape[0]) == (4, 64)


def test_labels_may_be_a_mapping_or_a_sequence(clips):
    assert clips.evaluate(LABELS) == clips.evaluate(dict(zip(ARRAYS, LABELS, strict=True)))
    guesses = clips.classify({f"{kind}0": kind for kind in KINDS})
    assert [row["label"] for row in guesses] == [row["clip"][:-1] for row in guesses]


def test_an_array_or_a_name_is_a_query_and_a_collection_can_be_compared_against(clips):
    assert clips.search(wave("down", 77), k=1)[0]["clip"].startswith("down")
    assert clips.search("quick1", k=1)[0]["clip"].startswith("quick")
    few = Collection.from_arrays([ARRAYS["down2"]], size=SIZE, order=4)
    assert clips.gram(against=few, distance=True).matrix[:, 0].argmin() == 6


def test_a_collection_can_be_pickled_and_exported(clips, tmp_path):
    clips.export(tmp_path / "all.h5")
    for copy in (pickle.loads(pickle.dumps(clips)), Collection.open(tmp_path / "all.h5")):
        assert (copy.gram(kernel="trace").matrix == clips.gram(kernel="trace").matrix).all()


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({}, "is empty"),
        ("clips/", "a dict or a list"),
        ({"a": wave(), "b": np.ones((9, 2, 2))}, "The array b has the shape"),
        ({"a": np.full((9, 3), np.nan)}, "The array a holds NaN"),
        ([np.ones((9, 3)), np.ones((9, 4))], "different kinds"),
        ({1: wave(), "1": wave()}, "a name of its own"),
    ],
)
def test_arrays_that_cannot_be_used_are_refused(arrays, words):
    with pytest.raises(dynkern.DynkernError, match=words):
        Collection.from_arrays(arrays, models="blend")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda c: c.gram(kernel="trace", lambda_=-1), "lambda_=-1"),
        (lambda c: c.gram(kernel="martin", background=False), "background=False"),
        (lambda c: c.gram(memory="some"), "memory is"),
        (lambda c: c.embed(method="mds", neighbors=3), "no neighbors"),
        (lambda c: c.search("down0", k=0), "k is 0"),
        (lambda c: c.duplicates(kernel="trace"), "no use for kernel"),
        (lambda c: c.from_arrays([wave()], clip_frames=1), "clip_frames is 1"),
        (lambda c: c.from_arrays([wave()], stride=2), "split='windows'"),
        (lambda c: c.from_arrays([wave()], skip_frames=50), "skip_frames"),
        (lambda c: c.from_arrays([wave()], size=(2, 2)), "size is"),
        (lambda c: c.from_arrays([wave()], models="bag").model(0), "add that to models"),
        (lambda c: c.open("nowhere"), "point store at one"),
    ],
)
def test_an_error_names_the_keyword_and_not_the_flag(clips, call, words):
    with pytest.raises(dynkern.DynkernError, match=words) as caught:
        call(clips)
    assert not re.search(r"(?<!\w)--?[a-z]", str(caught.value))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.message.for_shell == caught.value.message.for_shell


def public_functions():
    things = {name: getattr(dynkern, name) for name in dynkern.__all__ if "Error" not in name}
    del things["Collection"]
    methods = inspect.getmembers(Collection, inspect.isroutine)
    return things | {f"Collection.{name}": f for name, f in methods if not name.startswith("_")}


@pytest.mark.parametrize("name", public_functions())
def test_every_keyword_is_named_typed_and_documented(name):
    function = public_functions()[name]
    documented = re.findall(r"^    (\w+): \S", inspect.getdoc(function), re.MULTILINE)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    assert sorted(documented) == sorted(p.name for p in parameters)
    assert [p for p in parameters if p.annotation is p.empty or p.kind is p.VAR_KEYWORD] == []


def nearest_in_a_worker(path):
    clips = Collection.from_arrays(ARRAYS, size=SIZE, order=4)
    return clips.search(path, k=1)[0]["clip"], dynkern.fit(path, store=f"{path}.store").clips


def test_it_works_inside_a_daemonic_process(tmp_path):
    np.save(path := str(tmp_path / "query.npy"), wave("down", 77))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        name, fitted = pool.apply(nearest_in_a_worker, [path])
    assert (name[:-1], fitted) == ("down", 1)


def test_a_pipeline_with_frames_for_output_survives_a_pickle_and_a_move(waves):
    names = Collection.open().names
    step = dynkern.ClipKernel().set_output(transform="pandas")
    pickled = pickle.dumps(
        make_pipeline(step, SVC(kernel="precomputed")).fit(names[::2], LABELS[::2])
    )
    dynkern.compact()
    os.chdir("clips")
    pipeline = pickle.loads(pickled)
    assert pipeline.predict(names).tolist() == LABELS
    assert pipeline[0].transform(names).columns.tolist() == names[::2]


def test_the_transformer_takes_a_collection_and_places_in_it(clips):
    pipeline = make_pipeline(dynkern.ClipKernel(clips), SVC(kernel="precomputed"))
    assert pipeline.fit(np.arange(0, 12, 2), LABELS[::2]).score(clips.names, LABELS) == 1


def test_places_mean_the_same_clips_to_fit_and_transform_though_the_store_changes(waves):
    step = dynkern.ClipKernel(Collection.open())
    before = step.fit_transform([4, 5, 6])
    dynkern.remove("clips/across/0.npy")
    np.testing.assert_allclose(step.transform([4, 5, 6]), before, atol=1e-5)


def test_a_store_that_is_gone_from_under_a_collection_is_named(waves, monkeypatch):
    clips = Collection.open()
    monkeypatch.chdir("clips")
    with pytest.raises(dynkern.StoreError, match=r"There is no store at dynkern\.store"):
        clips.gram()


def test_an_export_of_arrays_keeps_their_order(tmp_path):
    clips = Collection.from_arrays({"b": wave(), "a": wave(seed=1)}, size=SIZE, models="blend")
    clips.export(tmp_path / "all.h5")
    assert Collection.open(tmp_path / "all.h5").names == ["b", "a"]


def test_models_that_do_not_suit_the_input_are_refused():
    with pytest.raises(dynkern.InputError, match=r"holds frames, which none of .* Change models"):
        Collection.from_arrays([wave()], size=SIZE, models="series")


def test_a_range_that_cannot_be_fitted_is_said_to_stand_for_its_clips(clips, caplog):
    clips.search("down0", k=1)
    assert "in place of" not in caplog.text
    clips.search("down0#t=0.2,1.2", k=1)
    assert "the range overlaps are compared in place of down0#t=0.2,1.2" in caplog.text


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda clips: clips.search("down0", k=2.5), "k is 2.5. Give a whole number."),
        (lambda clips: clips.synth(0, frames="9"), "frames is '9'. Give a whole number."),
        (lambda clips: clips.model(1.0), "A clip's place is 1.0. Give a whole number."),
        (lambda clips: clips.gram(against=[wave()]), "Got a list in place of a store."),
        (lambda _: dynkern.fit("clips", timeout=None), "timeout is None. Give a number."),
    ],
)
def test_a_value_of_the_wrong_type_is_explained(clips, ask, message):
    with pytest.raises(dynkern.UsageError, match=re.escape(message)):
        ask(clips)
