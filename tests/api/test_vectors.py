"""Vectors that the user made, one for each clip."""

import io
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

import dynkern
from dynkern import Collection
from tests.support import KINDS, wave

NAMES = [f"clips/{kind}/{number}.npy" for kind in KINDS for number in range(4)]
# Their classes go by the file's number, and so cut across the kinds of motion.
CLASSES = np.arange(12) % 2
VECTORS = np.float32(np.eye(6)[CLASSES] * 3 + np.random.default_rng(0).normal(0, 0.3, (12, 6)))
GIVEN = dict(zip(NAMES, VECTORS, strict=True))
FRAME = pd.DataFrame(VECTORS, index=NAMES)


def chords(left, right):
    return np.sqrt(2 * cdist(left, right, "cosine").clip(0))


def stored(**options):
    return dynkern.vectors(given=True, **options)


@pytest.fixture
def given(waves):
    dynkern.fit(vectors=GIVEN)
    return waves


def test_an_opposite_vector_is_the_farthest():
    v = VECTORS[0]
    clips = Collection.from_vectors({"v": v, "minus": -v, "twice": 2 * v, "other": VECTORS[1]})
    hits = clips.search("v")
    assert [hit["clip"] for hit in hits] == ["twice", "other", "minus"]
    assert (hits[0]["distance"], hits[2]["distance"]) == (0, pytest.approx(2))


@pytest.mark.parametrize("large", [100, 5])
def test_every_question_works_on_vectors_alone(large, monkeypatch, tmp_path):
    monkeypatch.setattr("dynkern.neighbors.space.LARGE_CLIPS", large)
    clips = Collection.from_vectors(VECTORS, names=NAMES)
    np.testing.assert_allclose(clips.gram().matrix, 1 - cdist(VECTORS, VECTORS, "cosine"))
    assert [row["cluster"] - 1 for row in clips.cluster()] == list(CLASSES)
    assert [row["label"] for row in clips.classify([0, 1] + [None] * 10)] == list(CLASSES[2:])
    assert clips.evaluate(CLASSES)[0]["nn_accuracy"] == 1
    hits = clips.search(VECTORS[3] + 0.1, k=12)
    np.testing.assert_allclose(
        [hit["distance"] for hit in hits], np.sort(chords([VECTORS[3] + 0.1], VECTORS)[0])
    )
    odd = Collection.from_vectors([*VECTORS[:2], -VECTORS[0]]).outliers(against=clips)
    assert odd[0]["clip"] == "2"
    assert len(clips.embed()) == len(clips.list_clips()) == clips.export(tmp_path / "all.h5") == 12
    np.testing.assert_array_equal(Collection.open(tmp_path / "all.h5").vectors(), VECTORS)
    with pytest.raises(dynkern.StoreError, match="only vectors"):
        clips.duplicates()


def save_h5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def with_title(path):
    text = FRAME.iloc[::-1].to_csv(sep=";", decimal=",", index_label="File Name")
    Path(path).write_text("My embeddings;;\n\n" + text.replace("\n", "\r\n\r\n"), "utf-8-sig")


LISTS = pd.DataFrame({"label": CLASSES, "path": NAMES, "embedding": VECTORS.tolist()})
SAVERS = {
    "matrix.npz": lambda path: np.savez(path, vectors=VECTORS, clips=NAMES, labels=NAMES[::-1]),
    "other-keys.npz": lambda path: np.savez(path, VECTORS.astype(float), NAMES),
    "by-name.npz": lambda path: np.savez(path, **{n: v[None] for n, v in GIVEN.items()}),
    "matrix.h5": lambda path: save_h5(path, {"features": VECTORS, "names": NAMES}),
    "by-name.h5": lambda path: save_h5(path, GIVEN),
    "pandas.csv": FRAME.to_csv,
    "no-header.csv": lambda path: FRAME.to_csv(path, header=False),
    "numbered.csv": lambda path: FRAME.assign(label=CLASSES, clip=NAMES).to_csv(path, index=False),
    "row-numbers.csv": lambda path: FRAME.reset_index(names="video").to_csv(path, sep="\t"),
    "spreadsheet.CSV": with_title,
    "lists.csv": LISTS.to_csv,
    "lists.parquet": LISTS.to_parquet,
    "wide.parquet": FRAME.add_prefix("f").to_parquet,
}


@pytest.mark.parametrize("file", SAVERS)
def test_files_as_tools_save_them_give_the_same_vectors(file, tmp_path):
    SAVERS[file](str(tmp_path / file))
    clips = Collection.from_vectors(tmp_path / file)
    assert sorted(clips.names) == sorted(NAMES)
    np.testing.assert_array_equal(clips.vectors(), [GIVEN[name] for name in clips.names])


@pytest.mark.parametrize("suffix", [".npz", ".h5", ".csv", ".parquet"])
def test_written_vectors_read_back(suffix, tmp_path):
    Collection.from_vectors(FRAME).vectors(output=tmp_path / f"v{suffix}")
    clips = Collection.from_vectors(tmp_path / f"v{suffix}")
    assert clips.names == NAMES
    np.testing.assert_array_equal(clips.vectors(), VECTORS)


@pytest.mark.parametrize(
    ("vectors", "words"),
    [
        ([[1, 2], [0, 0]], "1 is all zeros"),
        ([[1, 2], [1, np.nan]], "1 holds NaN"),
        ([[1, 2], [3, 4], [1, 2, 3]], r"2 has shape \(3,\)"),
        (np.ones((2, 3, 4)), r"the first has shape \(3, 4\)"),
        ({}, "one row of numbers for each clip"),
        ("nowhere.npz", "cannot be read"),
        (__file__, "unknown suffix"),
    ],
)
def test_bad_vectors_are_refused_with_the_cause(vectors, words):
    with pytest.raises(dynkern.InputError, match=words):
        Collection.from_vectors(vectors)


def test_fit_names_what_it_could_not_match_and_questions_leave_it_out(waves, cli):
    np.savez(
        "v.npz",
        vectors=[*VECTORS[2:], VECTORS[0], 0 * VECTORS[0]],
        clips=[*NAMES[2:], "stray", NAMES[1]],
    )
    fitted = cli("fit", "--vectors", "v.npz")
    assert fitted.status == 3
    assert all(
        word in fitted.err for word in ("stray", "all zeros", f"no vector for 2 clips ({NAMES[0]}")
    )
    ranked = cli("outliers", "--kernel", "cosine")
    assert {row["clip"] for row in ranked.rows} == set(NAMES[2:])
    assert NAMES[0] in ranked.err
    points = dynkern.embed(kernel="cosine", labels=list(range(12)))
    assert [row["label"] for row in points] == list(range(2, 12))
    assert cli("search", NAMES[0], "--kernel", "cosine").status == 3
    assert cli("explore", "--vector-weight", 0.5).status == 0
    assert "2 clips with no vector" in Path("explore.html").read_text()


def test_a_file_name_alone_matches_if_only_one_clip_has_it(waves):
    np.save("clips/Solo.npy", wave())
    dynkern.fit("clips", vectors={"solo": [1, 2], "0.npy": [3, 4]}, jobs=1)
    assert dynkern.gram(kernel="cosine").clips == ["clips/Solo.npy"]


def test_a_weight_joins_the_vectors_with_the_blend(given, cli):
    blend, joint = (dynkern.gram(distance=True, vector_weight=w).matrix for w in (None, 0.3))
    expected = np.sqrt(0.7 * blend**2 + 0.3 * chords(VECTORS, VECTORS) ** 2)
    np.testing.assert_allclose(joint, expected, atol=1e-5)
    rows = cli("evaluate", "--labels", "folders", "--vector-weight", "0,1").rows
    assert [row["kernel"] for row in rows] == [f"joint --vector-weight {w}" for w in (0.0, 1.0)]
    assert float(rows[0]["nn_accuracy"]) == 1 > float(rows[1]["nn_accuracy"])


def test_a_vector_is_a_query(given, cli):
    np.save("words.npy", VECTORS[5] * 2)
    [hit] = cli("search", "words.npy", "-k", 1).rows
    assert (hit["query"], hit["clip"], float(hit["distance"])) == ("words.npy", NAMES[5], 0)
    assert [hit["clip"] for hit in dynkern.search(VECTORS[:3], k=1)] == NAMES[:3]
    assert dynkern.search(VECTORS[7].tolist(), k=1)[0]["clip"] == NAMES[7]
    with pytest.raises(dynkern.InputError, match="same network"):
        dynkern.search(np.ones(7))
    with pytest.raises(dynkern.UsageError, match="no motion"):
        dynkern.search(VECTORS[0], vector_weight=0.5)


def test_new_vectors_replace_old_ones_in_every_cache_and_copies_may_differ(given):
    Path(NAMES[1]).write_bytes(Path(NAMES[0]).read_bytes())
    dynkern.fit("clips", jobs=1)
    before = dynkern.gram(kernel="cosine", distance=True).matrix
    np.testing.assert_allclose(before, chords(VECTORS, VECTORS), atol=1e-6)
    with pytest.raises(dynkern.InputError, match="11 clips"):
        dynkern.fit(vectors={NAMES[0]: [1, 2]})
    dynkern.fit(vectors=dict(zip(NAMES, np.eye(12), strict=True)))
    np.testing.assert_array_equal(dynkern.gram(kernel="cosine").matrix, np.eye(12))


def test_vectors_survive_a_refit_compact_relocate_and_export(given, caplog):
    np.save(NAMES[4], wave(seed=99))
    assert dynkern.fit("clips", jobs=1).files == 1
    assert f"frames have changed under the vectors of 1 clip ({NAMES[4]})" in caplog.text
    dynkern.compact()
    os.rename("clips", "moved")  # noqa: PTH104
    dynkern.relocate("clips", "moved")
    dynkern.export("all.h5")
    np.testing.assert_array_equal([stored(), stored(store="all.h5")], [VECTORS] * 2)


def test_compact_rescues_the_vectors_that_a_stopped_refit_left_behind(given, monkeypatch):
    np.save(NAMES[4], wave(seed=99))
    monkeypatch.setattr("dynkern.api.fit.carry_vectors", lambda store: None)
    dynkern.fit("clips", jobs=1)
    dynkern.compact()
    np.testing.assert_array_equal(stored(), VECTORS)


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_the_joint_shortlist_holds_the_nearest_clip(given, monkeypatch, weight):
    exact = dynkern.search(NAMES, k=1, vector_weight=weight)
    monkeypatch.setattr("dynkern.neighbors.space.LARGE_CLIPS", 5)
    monkeypatch.setattr("dynkern.neighbors.space.SHORTLIST_CLIPS", 3)
    monkeypatch.setattr("dynkern.finding.hits.SPARE_NEIGHBORS", 0)
    found = dynkern.search(NAMES, k=1, vector_weight=weight)
    assert [hit["clip"] for hit in found] == [hit["clip"] for hit in exact]


def test_a_removed_clips_vector_does_not_pass_to_a_new_file(given):
    dynkern.remove(NAMES[0])
    dynkern.fit("clips", jobs=1)
    np.testing.assert_array_equal(stored(), VECTORS[1:])


def test_from_arrays_says_what_it_took_embeddings_for(caplog):
    rows = np.random.default_rng(0).normal(size=(3, 64))
    options = {"models": "blend", "jobs": 1}
    Collection.from_arrays(list(rows.cumsum(axis=1)), **options)
    assert "Took" not in caplog.text
    for arrays in (rows, list(rows)):
        caplog.clear()
        assert len(Collection.from_arrays(arrays, **options)) == 3
        assert "a time series of 64 steps" in caplog.text
        assert "from_vectors" in caplog.text
    Collection.from_arrays(wave(frames=3), **options)
    assert "for 3 clips, each a time series of 12 steps and 16 features" in caplog.text
    for arrays in (rows[0], list(rows[:, None])):
        with pytest.raises(dynkern.DynkernError, match="from_vectors"):
            Collection.from_arrays(arrays, **options)


def test_a_table_as_parquet_keeps_its_types(waves, capsysbinary):
    from dynkern.commands.shell.main import run

    table = dynkern.list_clips()
    table.save("clips.parquet")
    assert run(["list", "--format", "parquet"]) == 0
    for source in ("clips.parquet", io.BytesIO(capsysbinary.readouterr().out)):
        assert pd.read_parquet(source).to_dict("records") == table


def test_the_transformer_is_not_fitted_after_a_failed_fit():
    step = dynkern.ClipKernel(Collection.from_vectors(GIVEN), bandwidth=None).fit(NAMES)
    expected = 1 - cdist(VECTORS[[1, 1]], VECTORS, "cosine")
    np.testing.assert_allclose(step.transform([[NAMES[1]], [NAMES[1]]]), expected)
    with pytest.raises(dynkern.UsageError, match="one column"):
        step.fit(np.reshape(NAMES, (6, 2)))
    with pytest.raises(NotFittedError):
        step.transform(NAMES)
