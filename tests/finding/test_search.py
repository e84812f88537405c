import cv2
import numpy as np
import pytest

import dynkern
from dynkern import Collection
from dynkern.api.base import read_clips
from dynkern.compute import reducers
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.models.footage import STEP
from tests.finding.conftest import fitted
from tests.finding.scenes import EDITS, SIZE, noisy, save, scene, stem


def contents(store):
    return {path: path.read_bytes() for path in store.glob("segments/*")}


def first_rows(table):
    return {stem(row["query"]): row for row in table if row["rank"] == 1}


def test_edits_find_their_original_and_leave_the_store_alone(library, tmp_path):
    queries = save(tmp_path, {name: edit(scene(5)) for name, edit in EDITS.items()})
    (queries / "broken.mp4").write_text("not a video")
    np.save(queries / "vectors.npy", np.ones((30, 7)))
    before = contents(library)
    table = dynkern.search([queries, "absent.mp4"], store=library, k=4, jobs=1)
    assert contents(library) == before
    assert {stem(name) for name in table.skipped} == {"broken.mp4", "vectors", "absent.mp4"}
    firsts = first_rows(table)
    assert {name: stem(row["clip"]) for name, row in firsts.items()} == dict.fromkeys(
        EDITS, "take5"
    )
    assert [name for name, row in firsts.items() if row["mirrored"]] == ["mirrored"]
    assert firsts["trimmed"]["start"] == pytest.approx(0.6, abs=STEP)
    distances = np.reshape([row["distance"] for row in table], (len(EDITS), 4))
    assert (np.diff(distances) >= 0).all()


@pytest.mark.parametrize("kernel", ["blend", "martin"])
def test_look_alikes_are_at_the_kernels_own_distances(library, kernel):
    clips = read_clips(library)
    own = [stem(name) for name in clips.names].index("take5")
    D = reducers.finished(make_kernel(kernel), clips.models, None, Resources(jobs=1))[own]
    table = dynkern.search(clips.names[own], store=library, k=100, kernel=kernel)
    expected = {name: D[i] for i, name in enumerate(clips.names) if i != own}
    assert {row["clip"]: row["distance"] for row in table} == pytest.approx(expected, rel=1e-4)


def test_copies_come_before_look_alikes_through_the_shortlist_too(library, as_large):
    table = dynkern.search(library.parent / "clips" / "take0.npy", store=library, k=8)
    assert {stem(row["clip"]) for row in table[:7]} == {*EDITS, "large"}
    assert [row["match"] is not None for row in table] == [True] * 7 + [False]


def test_an_export_gives_the_same_answer(library, tmp_path):
    dynkern.export(tmp_path / "all.h5", store=library)
    query = library.parent / "clips" / "take0.npy"
    assert dynkern.search(query, store=tmp_path / "all.h5") == dynkern.search(query, store=library)


def test_excerpts_are_placed_to_a_step_and_hits_do_not_overlap(films, tmp_path):
    film = scene(1, 300)
    spans = {"short": (37, 70), "astride": (110, 170), "long": (60, 280)}
    clips = {name: noisy(film[start:stop]) for name, (start, stop) in spans.items()}
    clips["mirrored"], spans["mirrored"] = film[200:250, :, ::-1], (200, 250)
    table = dynkern.search(save(tmp_path, clips), store=films, k=5, jobs=1)
    for name, row in first_rows(table).items():
        assert stem(row["path"]) == "film"
        assert (row["start"], row["end"]) == pytest.approx(np.divide(spans[name], 25), abs=STEP)
        assert row["query_start"] == pytest.approx(0, abs=STEP)
        others = [r for r in table if (r["query"], r["path"]) == (row["query"], row["path"])]
        times = np.ravel(sorted((r["start"], r["end"]) for r in others))
        assert (np.diff(times) > -0.002).all()


def test_a_window_finds_its_copy_but_not_the_windows_that_overlap_it(films):
    table = dynkern.search(f"{films.parent}/clips/other.npy#t=2,4", store=films, k=30)
    assert (stem(table[0]["path"]), table[0]["start"]) == ("late", pytest.approx(1.8, abs=STEP))
    own = [row for row in table if stem(row["path"]) == "other"]
    assert own
    assert all(row["end"] <= 2 or row["start"] >= 4 for row in own)


def test_a_stored_clip_is_found_inside_a_long_query(library, tmp_path):
    reel = np.concatenate([scene(20, 430), scene(6), scene(21, 300)])
    [row] = dynkern.search(save(tmp_path, {"reel": reel}), store=library, k=1, jobs=1)
    assert stem(row["clip"]) == "take6"
    assert (row["query_start"], row["query_end"]) == pytest.approx((17.2, 19.2), abs=STEP)


def test_a_changed_file_is_read_again(tmp_path):
    store = fitted(tmp_path, {"a": scene(1), "b": scene(2)})
    np.save(tmp_path / "clips" / "a.npy", scene(2))
    [row] = dynkern.search(tmp_path / "clips" / "a.npy", store=store, k=1, jobs=1)
    assert (stem(row["clip"]), row["distance"]) == ("b", 0)


def test_one_clip_and_identical_clips_are_explained(cli, twins, single):
    query = twins.parent / "clips" / "a.npy"
    alone, alike = (cli("search", query, "--store", store) for store in (single, twins))
    assert (alone.status, alone.rows) == (0, [])
    assert "holds nothing but" in alone.err
    assert [row["distance"] for row in alike.rows] == ["0.0", "0.0"]
    assert "identical" in alike.err


def test_any_range_of_any_file_is_a_query(films, tmp_path):
    other, outside = films.parent / "clips/other.npy", save(tmp_path, {"new": scene(1, 300)})
    ranges = [f"{other}#t=2.6,0:05.2", f"{other}#t=5,", f"{outside}/new.npy#t=0:00:07,10"]
    table = dynkern.search([*ranges, f"{other}#t=60,70"], store=films, k=30, jobs=1)
    firsts = [row for row in table if row["rank"] == 1]
    assert [row["query"] for row in firsts] == ranges
    assert [stem(row["path"]) for row in firsts] == ["late", "late", "film"]
    times = [[row[key] for key in ("query_start", "start", "end")] for row in firsts]
    np.testing.assert_allclose(times, [[2.6, 2.4, 5], [5, 4.8, 7.8], [7, 7, 10]], atol=STEP)
    own = [row for row in table if (row["query"], stem(row["path"])) == (ranges[0], "other")]
    assert own
    assert all(row["end"] <= 2.6 or row["start"] >= 5.2 for row in own)
    assert list(table.skipped) == [f"{other}#t=60,70"]


def test_only_a_verified_copy_is_scaled_mirrored_or_matched():
    passing = np.concatenate([scene(0, 25, spots=0), scene(4, 25, spots=1)])
    recording = {f"idle{seed}": noisy(scene(0, spots=0), seed) for seed in range(3)}
    recording |= {"another": scene(5, spots=1), "flipped": scene(6, spots=1)[..., ::-1]}
    clips = Collection.from_arrays(recording, size=SIZE)
    table = clips.search(passing)
    query = Collection.from_arrays([passing], size=SIZE)
    expected = dict(
        zip(clips.names, query.gram(against=clips, distance=True).matrix[0], strict=True)
    )
    assert {row["clip"]: row["distance"] for row in table} == pytest.approx(expected, rel=1e-4)
    assert {(row["match"], row["mirrored"]) for row in table} == {(None, False)}


@pytest.mark.usefixtures("quiet_opencv")
def test_copies_alone_in_order_of_time_and_saved_as_clips(tmp_path):
    piece = scene(7, 75)
    film = np.concatenate([scene(8, 50), noisy(piece), scene(9, 50), piece])
    store = fitted(tmp_path, {"film": film, "other": scene(10, 100)})
    table = dynkern.search(
        piece, store=store, only_copies=True, sort="time", save=tmp_path / "hits"
    )
    assert [row["rank"] for row in table] == [2, 1]
    assert [row["start"] for row in table] == pytest.approx([2, 7], abs=STEP)
    for row in table:
        assert cv2.VideoCapture(row["saved"]).get(cv2.CAP_PROP_FRAME_COUNT) == pytest.approx(
            75, abs=4
        )

    np.save(tmp_path / "clips/film.npy", film[::-1])
    table = dynkern.search(piece, store=store, k=1, save=tmp_path / "stale")
    assert (table[0]["saved"], *map(stem, table.skipped)) == (None, "film")


def test_a_store_without_tracks_gives_look_alikes_and_says_so(caplog):
    clips = Collection.from_arrays([scene(1), scene(2)], size=SIZE, models="blend")
    assert [row["match"] for row in clips.search({"mine": noisy(scene(2))})] == [None, None]
    assert "no hit is known to be a copy" in caplog.text
    with pytest.raises(dynkern.StoreError, match="footage is missing"):
        clips.search("0", only_copies=True)


def test_a_range_that_no_stored_clip_covers_is_no_copy_of_itself(tmp_path):
    piece = scene(7, 75)
    film = np.concatenate([noisy(piece), scene(8, 75), piece])
    store = fitted(tmp_path, {"film": film}, split="windows", clip_frames=75)
    last = f"{tmp_path}/clips/film.npy#t=6,9"
    dynkern.remove(last, store=store)
    table = dynkern.search(last, store=store, only_copies=True, jobs=1)
    assert [row["start"] for row in table] == pytest.approx([0], abs=STEP)


@pytest.mark.parametrize("query", [0, np.int64(0), [0, 1], None])
def test_a_query_that_is_no_name_and_no_array_is_explained(twins, query):
    with pytest.raises(dynkern.UsageError, match=r"is no query\. Give an array, or"):
        dynkern.search(query, store=twins)
