"""The page that `explore` really writes."""

import csv
import io
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

import dynkern
from tests.page.samples import choose, data_of, names, saved_file, saved_rows
from tests.support import ROOT, SIZE, wave

CLIPS = ROOT / "data" / "clips"
PAGE = Path("explore.html")


@pytest.fixture(scope="module")
def _footage(tmp_path_factory):
    """A store of `client/`, which holds a copy, and of `secret/`, which holds another."""
    folder = tmp_path_factory.mktemp("footage")
    for kind in ("rain", "smoke", "spin"):
        (folder / "client" / kind).mkdir(parents=True)
        for number, clip in enumerate(sorted((CLIPS / kind).iterdir())[:2]):
            shutil.copy(clip, folder / "client" / kind / f"{number}.mp4")
    (folder / "secret").mkdir()
    shutil.copy(folder / "client/rain/0.mp4", folder / "client/smoke/copy.mp4")
    shutil.copy(folder / "client/spin/0.mp4", folder / "secret/twin.mp4")
    shutil.copy(min((CLIPS / "waves").iterdir()), folder / "secret/sea.mp4")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        dynkern.fit(["secret", "client"], store="dynkern.store", size=SIZE, order=4, jobs=1)
    return folder


@pytest.fixture
def footage(_footage, tmp_path, monkeypatch):
    shutil.copytree(_footage, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    dynkern.relocate(_footage / "client", "client")
    dynkern.relocate(_footage / "secret", "secret")
    return tmp_path


def shown_paths():
    return sorted(clip["path"] for clip in data_of(PAGE)["clips"])


def in_client():
    return sorted(path.as_posix() for path in Path("client").rglob("*.mp4"))


def test_with_paths_the_page_holds_nothing_of_other_or_deleted_files(footage, cli):
    assert cli("explore").status == 0
    everything = data_of(PAGE)
    Path("client/smoke/1.mp4").unlink()
    assert cli("explore", "client").status == 0
    text, data = PAGE.read_text(encoding="utf-8"), data_of(PAGE)
    assert shown_paths() == in_client()
    assert len(data["duplicates"]) == 1 < len(everything["duplicates"])
    assert np.shape(data["neighbors"]) == (6, 5)
    sea = next(clip for clip in everything["clips"] if clip["path"] == "secret/sea.mp4")
    for private in ("secret", "smoke/1.mp4", footage.name, sea["thumbnail"], sea["preview"]):
        assert private not in text


def test_a_link_does_not_betray_where_it_leads(footage, cli):
    Path("sent").mkdir()
    Path("sent/one.mp4").symlink_to(footage / "secret/sea.mp4")
    assert cli("explore", "sent", "--labels", "folders").status == 0
    assert shown_paths() == ["sent/one.mp4"]
    assert "secret" not in PAGE.read_text(encoding="utf-8")


def test_paths_that_hold_nothing_never_show_the_whole_store(footage, cli, monkeypatch):
    Path("empty").mkdir()
    assert "nothing to show" in cli("explore", "empty").err
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    assert cli("explore", "-").status != 0
    assert not PAGE.exists()


@pytest.mark.parametrize("exported", [False, True])
def test_a_read_only_store_works_with_and_without_paths(footage, cli, monkeypatch, exported):
    store = Path("copy.h5" if exported else "dynkern.store")
    if exported:
        dynkern.export(store)
    else:  # a mode would not stop root
        access = os.access
        monkeypatch.setattr(os, "access", lambda p, *a: ".store" not in str(p) and access(p, *a))
    assert cli("explore", "--store", store).status == 0
    assert len(shown_paths()) == 9
    assert cli("explore", "client", "--store", store).status == 0
    assert shown_paths() == in_client()

    shutil.copy("secret/sea.mp4", "client/rain/1.mp4")
    result = cli("explore", "client", "--store", store)
    assert result.status == 3
    assert "client/rain/1.mp4: is new or changed" in result.err
    assert len(shown_paths()) == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), ("path,label\nelse.mp4,a\n", "matches no"), ("", "empty")],
)
def test_bad_labels_are_refused_before_the_fit(tmp_path, monkeypatch, cli, content, cause):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        Path("labels.csv").write_text(content)
    result = cli("explore", CLIPS, "--labels", "labels.csv")
    assert result.status != 0
    assert cause in result.err
    assert not Path("dynkern.store").exists()


def test_labels_of_windows_wait_for_the_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", wave(frames=50))
    Path("labels.csv").write_text('clip,label\n"a.npy#t=0,1",first\n')
    dynkern.explore("a.npy", labels="labels.csv", split="windows", clip_frames=25, fps=25, jobs=1)
    assert data_of(PAGE)["clips"][0]["label"] == "first"


def test_oddness_is_by_the_kernel_of_the_page(footage):
    dynkern.explore(kernel="trace")
    scores = {row["clip"]: row["score"] for row in dynkern.outliers(kernel="trace")}
    shown = {clip["path"]: clip["score"] for clip in data_of(PAGE)["clips"]}
    assert shown == pytest.approx(scores, rel=1e-5)


@pytest.mark.usefixtures("quiet_opencv")
def test_the_page_warns_of_mixed_frame_rates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    slow = cv2.VideoWriter("slow.avi", cv2.VideoWriter.fourcc(*"MJPG"), 8, (32, 24), False)
    for frame in np.random.default_rng(0).integers(256, size=(30, 24, 32), dtype=np.uint8):
        slow.write(frame)
    slow.release()
    dynkern.explore([min((CLIPS / "rain").iterdir()), "slow.avi"], size=SIZE, order=4, jobs=1)
    assert "frames a second" in data_of(PAGE)["notices"][0]


def test_a_store_with_few_models_gets_a_page_without_those_parts(tmp_path, visit):
    arrays = [wave(kind, seed) for kind in ("across", "down") for seed in range(2)]
    clips = dynkern.Collection.from_arrays(arrays, models="blend", size=SIZE, order=4)
    clips.explore(tmp_path / PAGE)
    page = visit(tmp_path / PAGE)
    assert page.locator("#lists label").all_text_contents() == ["Clips", "Outliers"]
    assert "without pictures" in page.text_content("#notices")
    assert len(names(page, "#list")) == 4
    with pytest.raises(dynkern.DynkernError, match="pixels"):
        clips.explore(tmp_path / PAGE, kernel="trace")


@pytest.mark.parametrize("reachable", [True, False])
def test_duplicates_and_suspects_are_those_of_the_commands(footage, cli, visit, reachable):
    rows = list(csv.DictReader(io.StringIO(cli("duplicates", "--by", "file").out)))
    suspects = dynkern.evaluate(labels="folders", per_clip=True)
    if not reachable:
        shutil.rmtree("client")
        shutil.rmtree("secret")
    assert cli("explore", "--labels", "folders").status == 0
    page = visit(footage / PAGE, window={"width": 1100, "height": 900})
    assert ("out of reach" in page.text_content("#notices")) != reachable

    choose(page, "Suspects")
    scores = [float(text) for text in page.locator(".score").all_text_contents()]
    assert scores == pytest.approx([row["suspicion"] for row in suspects], abs=0.006)

    choose(page, "Duplicates")
    page.locator(".row.group").first.click()
    width = page.locator("#sides img").evaluate_all(
        "all => Promise.all(all.map((img) => img.decode().then(() => img.naturalWidth / 12)))"
    )
    assert min(width) > 200 if reachable else width == [48, 48]
    if reachable:
        page.get_by_role("button", name="Select all but the best").click()
        saved = saved_rows(page, "Save copies")
        copies = [row for row in rows if row["best"] == "False"]
        assert [row["path"] for row in saved] == [row["clip"] for row in copies]
        for column in ("group", "distance", "relation", "bytes", "note"):
            assert [row[column] for row in saved] == [row[column] for row in copies]
        assert {row["keep"] for row in saved} == {r["clip"] for r in rows if r not in copies}
        Path("copies.csv").write_bytes(saved_file(page, "Save copies"))
        assert cli("duplicates", "--from", "copies.csv", "--move-to", "spare").status == 0
        exist = [(Path(row["path"]).exists(), Path(row["keep"]).exists()) for row in saved]
        assert exist == [(False, True)] * 2
