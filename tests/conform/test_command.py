import shutil

import numpy as np
import pytest
from matplotlib.figure import Figure

import dynkern
from dynkern.copies.conform.index import LookIndex, labels, vectors
from tests.conform.footage import shoot, stem, write
from tests.support import ROOT


@pytest.fixture(scope="module")
def cut(originals, tmp_path_factory):
    yard, street = originals.frames["yard"], originals.frames["street"]
    shots = yard[:20], street[:10], shoot(40, 15), yard[10:25]
    return write(tmp_path_factory.mktemp("cut") / "cut.mp4", np.concatenate(shots))


def test_unused_files_come_first_and_seconds_used_twice_count_once(originals, cut, cli):
    result = cli("conform", cut, "--unused", "--store", originals.store)
    rows = [(stem(row, "path"), float(row["used_seconds"]), row["shots"]) for row in result.rows]
    assert rows[-2:] == [("street", 0.4, "1"), ("yard", 1.0, "2")]
    assert {row[1:] for row in rows[:-2]} == {(0, "0")}
    assert (len(rows), float(result.rows[-1]["used_share"])) == (7, 0.125)
    assert "No source was found for 0.6 s" in result.err
    assert "listed as unused may still hold" in result.err


def test_the_picture_has_a_still_of_each_shot_and_names_the_sources(originals, cut):
    axes = Figure().add_subplot()
    dynkern.conform(cut, store=originals.store, jobs=1, ax=axes)
    assert len(axes.images) == 4
    assert {"1  yard", "2  street", "3  no source found"} <= {
        text.get_text() for text in axes.texts
    }


def test_a_cut_that_cannot_be_read_is_skipped_and_makes_nothing_unused(originals, tmp_path, cli):
    (broken := tmp_path / "broken.mp4").write_bytes(b"\0\0\0\x18ftypisom" + bytes(300))
    result = cli("conform", broken, tmp_path / "nope.mp4", "--store", originals.store)
    assert (result.status, result.rows, result.err.count("Skipped")) == (3, [], 2)
    result = cli("conform", broken, "--unused", "--store", originals.store)
    assert (result.status, result.out) == (1, "")
    assert "nothing is known to be unused" in result.err


def test_a_list_that_cannot_be_written_is_refused_first(originals, cut, tmp_path, cli):
    slow = write(tmp_path / "slow.mp4", shoot(41, 5), rate=10)
    for cuts, output, words in [
        ([cut, slow], "a.edl", "holds one cut"),
        ([slow], "a.edl", "no timecode for a cut of 10 frames a second"),
        ([cut], "a.xml", ".edl or .otio"),
    ]:
        result = cli("conform", *cuts, "-o", tmp_path / output, "--store", originals.store)
        assert (result.status, words in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["slow.mp4"]


def test_overlaps_and_search_say_that_they_did_not_look_for_short_shots(originals, cut, cli):
    for command in ["overlaps"], ["search", "--only-copies"]:
        result = cli(*command, cut, "--store", originals.store)
        assert "were not looked for" in result.err
        assert "dynkern conform" in result.err
    assert (
        cli("overlaps", originals.videos / "nope.mp4", "--store", originals.store).err.count("\n")
        == 1
    )


def test_the_sample_cut_is_traced_as_its_readme_says(tmp_path):
    for name in "coast", "night":
        shutil.copy(ROOT / f"data/films/{name}.mp4", tmp_path)
    dynkern.fit(tmp_path, store=tmp_path / "films.store", models="footage", jobs=1)
    readme = (ROOT / "data/README.md").read_text()
    rows = dynkern.conform(ROOT / "data/cuts", store=tmp_path / "films.store", jobs=1)
    assert len(rows) == 8
    for row in rows:
        own = " to ".join(
            map(str, dict.fromkeys([row["other_first_frame"], row["other_last_frame"]]))
        )
        source = f"`{stem(row)}` | {own}" if row["other"] else "none"
        assert f"| {row['first_frame']} to {row['last_frame']} | {source} |" in readme


def test_the_index_finds_graded_pictures_also_after_it_was_saved():
    pictures = np.concatenate([shoot(seed, 1, size=(32, 24)) for seed in range(300)])
    index = LookIndex().add(vectors(pictures), labels(7, np.arange(300)))
    asked = np.concatenate([255 * (pictures[[5, 250]] / 255) ** 2, np.zeros((1, 24, 32))])
    found = LookIndex(index.to_bytes()).nearest(vectors(asked), k=1, least=0.8)
    assert (found.query.tolist(), found.labels["moment"].tolist()) == ([0, 1], [5, 250])
    assert set(found.labels["owner"]) == {7}
