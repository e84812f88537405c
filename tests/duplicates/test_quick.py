import os
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

import dynkern
from dynkern.api.duplicates import COLUMNS
from dynkern.copies.quick.grouping import linked_groups
from dynkern.copies.quick.links import Link, _ProbeMatches
from dynkern.copies.quick.sample import plan, read_sample
from dynkern.video.decoding import Video
from dynkern.video.readers.base import Burst
from dynkern.video.source import Source
from tests.duplicates.films import (
    RATE,
    REPEATABLE,
    by_name,
    film,
    joined,
    noisy,
    outline,
    resized,
    save,
)


def write(path, frames, key_gap=250):
    """H.264 with key frames at even gaps, whatever the cuts."""
    path.parent.mkdir(exist_ok=True)
    options = REPEATABLE | {"g": str(key_gap), "sc_threshold": "0", "preset": "veryfast"}
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, options | {"crf": "20"})
        stream.height, stream.width = frames.shape[1:]
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), "gray")))
        file.mux(stream.encode())
    return path


def source(path):
    return Source.of_file(str(path), str(path))


def quick(*paths, **options):
    return dynkern.duplicates(paths or "videos", quick=True, jobs=1, **options)


def groups(table):
    return sorted(sorted([best, *others]) for best, others in outline(table).items())


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def minute():
    return film(1, 60, camera=0)


def test_copies_with_other_key_frames_are_grouped_but_not_one_cameras_other_takes(minute):
    copies = {
        "trimmed": minute[137:1400],
        "small": resized(minute[61:], (32, 24)),
        "faster": minute[np.arange(90, 1450, 1.25).astype(int)],
        "mirrored": minute[33:1200, :, ::-1],
        "turned": np.rot90(minute[180:], axes=(1, 2)),
        "bars": np.pad(minute[111:], ((0, 0), (10, 10), (0, 0))),
    }
    takes = {f"take{seed}": film(seed, 30, camera=0) for seed in (2, 3)}
    for name, frames in ({"original": minute} | copies | takes).items():
        write(Path("videos", f"{name}.mp4"), frames)
    table = quick()
    assert outline(table) == {"original": dict.fromkeys(copies, "likely")}
    assert table.columns == COLUMNS
    bars = by_name(table)["bars"]
    assert (bars["width"], bars["height"], bars["seconds"], bars["keep"]) == (48, 36, 55.56, None)


@pytest.mark.parametrize(("opening", "rest"), [(2, 6), (8, 32)])
def test_a_shared_opening_and_ending_join_nothing_and_hide_no_copy(opening, rest):
    start, end = film(50, opening), film(51, opening / 2)
    films = {f"{n:02}": joined(start, film(n, rest), end) for n in range(12)}
    save(Path("videos"), films | {"copy": noisy(films["11"])})
    assert groups(quick()) == [["11", "copy"]]


def test_a_long_file_with_one_key_frame_meets_its_copy(minute):
    write(Path("videos/a.mp4"), minute, key_gap=5000)
    write(Path("videos/b.mp4"), minute[40:], key_gap=5000)
    assert groups(quick()) == [["a", "b"]]


def test_a_stream_that_cannot_seek_is_known_by_its_opening(minute):
    write(Path("videos/a.h264"), minute[:500])
    write(Path("videos/b.h264"), noisy(minute[:500]))
    assert groups(quick()) == [["a", "b"]]


def test_where_nothing_moves_the_picture_decides():
    one, other = (film(seed, 4, spots=0) for seed in (1, 2))
    save(Path("videos"), {"a": one, "b": noisy(one[:75]), "c": other, "black": one * 0})
    table = quick()
    assert groups(table) == [["a", "b"]]
    assert "nothing moves" in by_name(table)["b"]["note"]


@pytest.mark.parametrize(
    ("probes", "changes", "pictures", "seconds", "convinces"),
    [
        (1, 0.7, 0.9, 60, True),
        (1, 0.6, 0.9, 60, False),
        (5, 0.6, 0.9, 60, True),
        (5, 0.9, 0.2, 60, False),
        (2, 0.7, 0.9, 2, False),
        (2, 0.9, 0.9, 2, True),
    ],
)
def test_less_evidence_needs_a_closer_match(probes, changes, pictures, seconds, convinces):
    assert _ProbeMatches(probes, changes, pictures, seconds).convinces == convinces


def test_a_compilation_does_not_unite_its_sources():
    links = [Link(2, 0, 0.8, True), Link(1, 2, 0.9, True)]
    assert [set(group) for group in linked_groups([60, 60, 20], links)] == [{0}, {1, 2}]


def test_identical_files_are_told_by_every_byte_and_links_count_once():
    blank = np.zeros((700, 36, 48), np.uint8)  # too large for a fingerprint to cover
    marked = blank.copy()
    marked[25, 0, 0] = 1
    folder = save(Path("videos"), {"a": blank, "b": blank, "c": marked, "d": film(1, 2)})
    assert source(folder / "a.npy").fingerprint == source(folder / "c.npy").fingerprint
    os.link(folder / "d.npy", folder / "hard.npy")
    (folder / "soft.npy").symlink_to("d.npy")
    table = quick()
    assert outline(table) == {"a": {"b": "likely"}}
    assert (table[1]["note"], table[1]["distance"]) == ("identical", 0)
    np.save(folder / "b.npy", marked)
    assert groups(quick()) == [["b", "c"]]


def test_a_second_scan_decodes_only_new_files_and_mends_its_cache(monkeypatch):
    save(Path("videos"), {"a": film(1, 3), "b": film(2, 3)})
    assert not quick()
    save(Path("videos"), {"c": noisy(film(1, 3))})
    decoded = []

    def run(_, task, sources):
        decoded.extend(Path(one.name).stem for one in sources)
        return [(one, task(one, lambda: None)) for one in sources]

    monkeypatch.setattr("dynkern.compute.workers.Workers.run", run)
    table = quick()
    assert (groups(table), decoded) == ([["a", "c"]], ["c"])
    for path in Path("dynkern.store/cache").iterdir():
        path.write_bytes(path.read_bytes()[:-99])
    assert (quick(), decoded[1:]) == (table, ["a", "b", "c"])


def test_bad_files_are_skipped_with_reasons_and_a_store_is_not_needed(cli):
    save(Path("videos"), {"a": film(1, 3), "b": noisy(film(1, 3)), "series": np.ones((50, 3))})
    Path("videos/empty.mp4").touch()
    result = cli("duplicates", "videos", "absent", "--quick", "--store", "videos", "--jobs", 1)
    assert result.status == 3
    assert result.out.count("likely") == 1
    for words in ("empty.mp4: is empty", "absent: does not exist", "series.npy: holds feature"):
        assert words in result.err
    assert not Path("videos/cache").exists()


def test_moving_fits_only_the_likely_files_and_a_later_fit_completes_the_store():
    frames = film(1, 4)
    folder = save(Path("videos"), {"a": frames, "cut": frames[20:], "other": film(2, 3)})
    for name in ("b", "protected"):
        shutil.copy(folder / "a.npy", folder / f"{name}.npy")
    table = quick(move_to="videos/spare", protect="videos/protected.npy")
    assert outline(table) == {"protected": {"a": "same", "b": "same", "cut": "part"}}
    assert sorted(path.stem for path in folder.glob("*.npy")) == ["cut", "other", "protected"]
    assert "other" not in by_name(dynkern.list_clips())
    assert groups(quick()) == [["cut", "protected"]]
    dynkern.fit("videos", jobs=1)
    assert "other" in by_name(dynkern.list_clips())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name the files or folders"),
        ([".", "--against", "x"], "cannot look into a store"),
        ([".", "--by", "clip"], "compares whole files"),
        ([".", "--max-distance", "0.1"], "--max-distance has no effect"),
    ],
)
def test_options_that_a_quick_scan_would_ignore_are_refused(cli, arguments, words):
    result = cli("duplicates", "--quick", *arguments)
    assert result.status == 2
    assert words in result.err


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts"])
def test_bursts_begin_at_key_frames_and_show_the_frames_of_their_times(minute, suffix):
    video = Video(source(write(Path(f"videos/a{suffix}"), minute[:500], key_gap=100)))
    wanted = [Burst(9, 5), Burst(0, 1), Burst(9, 1), Burst(15.5, 1)]
    bursts = [[(f.time, f.grey()) for f in frames] for frames in video.bursts(wanted)]
    starts = [frames[0][0] for frames in bursts]
    assert len(starts) in (2, 3)  # the third would begin within the first
    assert np.array(starts) / 4 == pytest.approx(np.rint(np.array(starts) / 4), abs=0.03)
    assert bursts[0][-1][0] - starts[0] == pytest.approx(5.1, abs=0.11)
    for time, grey in (frame for frames in bursts for frame in frames):
        misfits = np.abs(minute[:500] - grey.astype(np.int16)).mean(axis=(1, 2))
        assert misfits.argmin() == pytest.approx(time * RATE, abs=4 if suffix == ".avi" else 1)


@pytest.mark.parametrize(("seconds", "most"), [(60, 0.24), (600, 0.07), (3600, 0.03)])
def test_the_passage_of_half_a_file_spans_the_gaps_of_the_whole(seconds, most):
    bursts = plan(seconds, RATE)
    gap = np.diff([glimpse.jump for glimpse in bursts[1:]]).max()
    assert gap < plan(seconds / 2, RATE)[0].seconds
    assert sum(burst.seconds for burst in bursts) < most * seconds


def test_a_single_frame_is_a_sample_too():
    sample = read_sample(source(write(Path("videos/a.mp4"), film(1, 0.04))), lambda: None)
    assert (sample.seconds, sample.size) == (0.04, (48, 36))
