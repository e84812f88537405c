"""A copy is `same` or `part` only if nothing would be lost with it. The cases share one store."""

import os
import shutil
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import dynkern
from dynkern.compute.pool import in_threads
from dynkern.copies.verify import verifier
from dynkern.copies.verify.container import read_inventory
from dynkern.copies.verify.findings import Inventory
from dynkern.video.decoding import Video
from dynkern.video.source import Source
from tests.duplicates.films import by_name, fit, joined, levels, noisy, outline, resized
from tests.duplicates.media import RATE, SAMPLE_RATE, lettered, scene, slides, tune, write

HALF = 96, 72
PLACE = {"location": "+48.85+002.35/", "creation_time": "2019-06-01T10:00:00Z"}


def patched(frames, change, during=slice(None)):
    frames = frames.copy()
    for frame in frames[during]:
        frame[50:90, 70:120] = change(frame[50:90, 70:120])
    return frames


def logo(frames):
    frames = frames.copy()
    frames[:, 8:22, 150:182] = 250
    return lettered(frames, "TV", (155, 20), size=0.4, shade=0)


def mixed(sound, level=0.5):
    sound = sound.copy()
    sound[SAMPLE_RATE : 2 * SAMPLE_RATE] += level * tune(99, 1)
    return sound


def faster(sound):
    return np.interp(np.arange(0, len(sound) - 1, 1.25), np.arange(len(sound)), sound)


# For each kind: the copy's frames and sounds from the original's, its options, and what is its own.
COPIES = {
    "starved": (lambda f, s: [f, s], {"crf": 33}, None),
    "small and graded": (lambda f, s: [levels(1.3 * resized(f, HALF) - 20)], {}, None),
    "cropped": (lambda f, s: [f[:, 14:130, 180:24:-1]], {}, None),
    "fewer frames": (lambda f, s: [f[::2]], {"rate": RATE // 2}, None),
    "logo": (lambda f, s: [logo(f)], {}, None),
    "caption": (lambda f, s: [lettered(f, "Hello", during=slice(12, 24))], {}, "picture"),
    "blurred": (lambda f, s: [patched(f, lambda p: cv2.blur(p, (15, 15)))], {}, "picture"),
    "two frames": (lambda f, s: [patched(f, np.flipud, slice(20, 22))], {}, "picture"),
    "late and quiet": (
        lambda f, s: [f, np.roll(s / 8, 3000) * (np.arange(len(s)) > 3000)],
        {},
        None,
    ),
    "opus": (lambda f, s: [f, s], {"codec": "libopus"}, None),
    "faster": (lambda f, s: [f, faster(s)], {"rate": 15}, None),
    "silence": (lambda f, s: [f, s, 0 * s], {}, None),
    "dub": (lambda f, s: [f, tune(98)], {}, "sound"),
    "voice": (lambda f, s: [f, mixed(s)], {}, "sound"),
    "runs on": (lambda f, s: [resized(f, HALF), joined(s, tune(97, 2))], {}, "sound"),
    "second language": (lambda f, s: [resized(f, HALF), s, tune(96)], {}, "sound"),
    "subtitles": (lambda f, s: [resized(f, HALF)], {"lines": "Who goes there?"}, "subtitles"),
    "chapters": (lambda f, s: [resized(f, HALF)], {"chapters": ["One", "Two"]}, "chapters"),
    "place": (lambda f, s: [resized(f, HALF)], {"tags": PLACE}, "place, date"),
    "encoded on": (lambda f, s: [f], {"tags": {"creation_time": "2024-01-01T00:00:00Z"}}, None),
    "faint voice": (lambda f, s: [f, mixed(s, 0.07)], {}, "sound"),
    "both channels": (lambda f, s: [resized(f, HALF), np.array([s, s])], {}, None),
    "logo and graded": (lambda f, s: [logo(levels(1.3 * f - 20))], {}, None),
    "logo, then a caption": (
        lambda f, s: [lettered(logo(f), "Hello", during=slice(18, 30))],
        {},
        "picture",
    ),
}


def others(folder):
    write(folder / "invoices/one.mp4", slides(1, 1042))
    write(folder / "invoices/two.mp4", slides(1, 1043), crf=22)
    write(folder / "invoices/two again.mp4", slides(1, 1043), crf=27)
    for day in (1, 2):
        held = scene(30, 0.1).repeat(3 * RATE, axis=0)
        write(folder / f"days/day{day}.mp4", noisy(held, 2.5, seed=day), crf=12)
    write(folder / "muted/original.mp4", resized(scene(31), HALF), tune(31))
    write(folder / "muted/export.mp4", scene(31), 0 * tune(31))
    ducked = tune(40, 4) * np.repeat([1, 0.01, 1, 1], SAMPLE_RATE)
    write(folder / "ducked/original.mp4", resized(scene(40, 4), HALF), tune(40, 4))
    write(folder / "ducked/export.mp4", scene(40, 4), ducked)
    languages = np.array([tune(41), tune(42)])
    write(folder / "languages/both.mp4", resized(scene(41), HALF), languages)
    write(folder / "languages/mono.mp4", scene(41), languages.mean(axis=0))
    stereo = np.array([tune(43), 0.6 * tune(43) + 0.4 * tune(44)])
    write(folder / "stereo/a mono.mp4", scene(43), stereo.mean(axis=0))
    write(folder / "stereo/stereo.mp4", scene(43), stereo)
    os.utime(folder / "stereo/a mono.mp4", (1e9, 1e9))
    write(folder / "meme/original.mp4", scene(45))
    barred = np.pad(scene(45), ((0, 0), (36, 0), (0, 0)), constant_values=255)
    barred = lettered(barred, "When you see it", (20, 24), shade=0)
    write(folder / "meme/meme.mp4", resized(barred, (96, 90)))
    plain = scene(46)
    plain[:, :40, :72] = 40
    write(folder / "counter/plain.mp4", plain)
    counting = [lettered(frame[None], str(7 * n), (10, 24)) for n, frame in enumerate(plain)]
    write(folder / "counter/counting.mp4", joined(*counting), crf=22)
    write(folder / "remux/a bare.mkv", scene(32), tune(32))
    write(folder / "remux/phone.mov", scene(32), tune(32), tags=PLACE)
    write(folder / "words/a.mkv", scene(33), lines="Who goes there?")
    write(folder / "words/b.mkv", resized(scene(33), HALF), lines="<i>Who</i> goes\nthere?")
    write(folder / "words/c.mkv", resized(scene(33), HALF), lines="Wer da?")
    frames = scene(34, 10)
    write(folder / "removed/original.mp4", frames)
    write(folder / "removed/shortened.mp4", joined(frames[:43], frames[74:]), crf=22)
    frames = scene(35, 6)
    write(folder / "recut/original.mp4", frames)
    write(folder / "recut/small.mp4", resized(frames, HALF))
    write(folder / "recut/mirrored.mp4", resized(frames, (144, 108))[..., ::-1])
    write(folder / "recut/recut.mp4", joined(frames[18:], scene(36)))
    frames, sound = scene(38, 6), tune(38, 6)
    half, black = 3 * RATE, np.zeros_like(frames[: 2 * RATE])
    narrated = joined(sound[: 3 * SAMPLE_RATE], tune(39, 2), sound[3 * SAMPLE_RATE :])
    write(folder / "narrated/short.mp4", frames, sound)
    whole = resized(joined(frames[:half], black, frames[half:]), HALF)
    write(folder / "narrated/whole.mp4", whole, narrated)
    for number in (1041, 1042):
        frames = lettered(slides(2, 0)[::16], f"No. {number}", (90, 130), slice(1), 0.4, 0)
        write(folder / f"slow/{number}.mp4", frames, rate=Fraction(1, 2))
    silhouette = np.where(scene(37, 4) > 150, 255, 0).astype(np.uint8)
    write(folder / "silhouette/original.mp4", silhouette)
    write(folder / "silhouette/trimmed.mp4", silhouette[7:], crf=22)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("looks")
    for seed, (kind, (edit, options, _)) in enumerate(COPIES.items()):
        frames, sound = scene(seed), tune(seed)
        write(folder / kind / "original.mkv", frames, sound)
        write(folder / kind / "copy.mkv", *edit(frames, sound), **{"crf": 23} | options)
    others(folder)
    fit(folder, folder / "store")
    return folder


@pytest.fixture(scope="module")
def found(folder):
    table = dynkern.duplicates(store=folder / "store", jobs=1)
    return lambda case: [row for row in table if f"/{case}/" in row["path"]]


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_needed_only_for_what_is_its_own(found, kind):
    best, other = found(kind)
    own = COPIES[kind][-1]
    assert (other["relation"], other["own"]) == ("overlap" if own else "same", own)
    assert other["keep"] == (None if own else best["path"])
    assert own or Path(best["path"]).stem == "original"


def test_the_note_says_when_a_picture_or_a_sound_is_its_own(found):
    assert "picture of its own at 1.0-2.0 s" in found("caption")[1]["note"]
    assert found("two frames")[1]["own_seconds"] == pytest.approx(2 / RATE, abs=0.01)
    assert "sound that the best lacks at 2.0-5.0 s" in found("runs on")[1]["note"]
    assert found("logo")[0]["note"] == "no logo"


def test_another_invoice_stays_and_keeps_its_own_copy(found):
    rows = by_name(found("invoices"))
    assert {rows[name]["relation"] for name in ("one", "two")} == {None, "overlap"}
    assert (rows["two again"]["relation"], rows["two again"]["keep"]) == (
        "same",
        rows["two"]["path"],
    )


def test_another_day_of_a_quiet_camera_is_known_by_its_noise(found):
    assert [row["relation"] for row in found("days")] == [None, "overlap"]


def test_a_silent_track_does_not_replace_real_sound(found):
    assert outline(found("muted")) == {"export": {"original": "overlap"}}


def test_a_second_that_is_all_but_muted_does_not_replace_the_real_one(found):
    assert outline(found("ducked")) == {"export": {"original": "overlap"}}
    assert found("ducked")[1]["own"] == "sound"


def test_two_languages_on_the_left_and_right_are_ahead_of_their_mix(found):
    assert (
        "ahead of the best: separate sound channels" in by_name(found("languages"))["both"]["note"]
    )


def test_of_equal_pictures_the_one_in_stereo_is_kept_though_the_other_is_older(found):
    assert outline(found("stereo")) == {"stereo": {"a mono": "same"}}


def test_an_original_is_ahead_of_a_small_copy_that_shows_more_around_it(found):
    original = by_name(found("meme"))["original"]
    assert original["best"] or "ahead of the best: highest resolution" in original["note"]


def test_plain_ground_is_no_logo_over_the_other_copys_counter(found):
    assert [(row["own"], "logo" in row["note"]) for row in found("counter")] == [
        (None, False),
        ("picture", False),
    ]


def test_of_the_same_packets_the_file_with_its_place_is_kept(found):
    assert outline(found("remux")) == {"phone": {"a bare": "same"}}
    assert found("remux")[0]["note"] == "with place and date"


def test_subtitles_count_by_their_words(found):
    assert outline(found("words")) == {"a": {"b": "same", "c": "overlap"}}


def test_a_scene_cut_from_the_middle_leaves_a_part(found):
    assert outline(found("removed")) == {"original": {"shortened": "part"}}


def test_copies_go_with_any_kept_file_that_holds_them(found):
    rows = by_name(found("recut"))
    members = {"original": "overlap", "small": "same", "mirrored": "same"}
    assert outline(rows.values()) == {"recut": members}
    assert rows["small"]["keep"] == rows["mirrored"]["keep"] == rows["original"]["path"]


def test_sound_over_black_is_heard(found):
    assert [(Path(r["path"]).stem, r["own"]) for r in found("narrated")][1] == ("whole", "sound")


def test_the_first_slide_counts_though_it_is_one_frame(found):
    assert [row["relation"] for row in found("slow")] == [None, "overlap"]


def test_a_trimmed_silhouette_has_no_logo(found):
    assert outline(found("silhouette")) == {"original": {"trimmed": "part"}}
    assert "logo" not in "".join(row["note"] for row in found("silhouette"))


def refuse(*_):
    raise dynkern.InputError("crashed the decoder. Re-encode it.")


@pytest.fixture
def no_decoding(monkeypatch):
    """Tasks run on threads, where comparing pictures or sound fails."""
    monkeypatch.setattr("dynkern.compute.workers.processes", in_threads)
    monkeypatch.setattr(verifier, "_compare_pictures", refuse)
    monkeypatch.setattr(verifier, "_compare_sound", refuse)


def test_a_look_is_remembered(folder, found, no_decoding):
    again = dynkern.duplicates(folder / "voice", store=folder / "store", jobs=1)
    assert again == [row | {"group": 1} for row in found("voice")]


def test_a_pair_that_cannot_be_looked_at_never_moves(folder, tmp_path, no_decoding):
    for case in ("starved", "remux"):
        shutil.copytree(folder / case, tmp_path / "videos" / case)
    store = fit(tmp_path / "videos", tmp_path / "store")
    table = dynkern.duplicates(store=store, move_to=tmp_path / "spare", jobs=1)
    row = by_name(table)["copy"]
    assert (row["relation"], row["own"], row["keep"]) == ("overlap", "unverified", None)
    assert ["crashed the decoder" in why for why in table.skipped.values()] == [True]
    # The same packets need no decoding.
    assert [path.name for path in (tmp_path / "spare").rglob("*.mkv")] == ["a bare.mkv"]


def test_compare_gives_the_evidence_and_draws_the_worst_patch(folder, tmp_path, caplog):
    files = folder / "invoices/one.mp4", folder / "invoices/two.mp4"
    [row] = dynkern.compare(*files, output=tmp_path / "pair.svg")
    assert (row["own"], row["own_times"]) == ("picture", "picture 1.0-3.0 s")
    assert "one.mp4 has a picture of its own at 1.0-3.0 s" in caplog.text
    assert (tmp_path / "pair.svg").read_text().count("<image") == 2
    [row] = dynkern.compare(folder / "runs on/original.mkv", folder / "runs on/copy.mkv")
    assert (row["own"], row["other_own_times"]) == (None, "sound 2.0-5.0 s")


@pytest.mark.parametrize(("opacity", "own"), [(255, []), (0, ["alpha"])])
def test_alpha_counts_only_if_something_is_transparent(tmp_path, opacity, own):
    pixels = np.full((2, 16, 16, 4), 255, np.uint8)
    pixels[1, :4, :4, 3] = opacity
    with av.open(str(tmp_path / "title.mov"), "w") as file:
        stream = file.add_stream("png", RATE, width=16, height=16, pix_fmt="rgba")
        for frame in (*pixels, None):
            file.mux(
                stream.encode(None if frame is None else av.VideoFrame.from_ndarray(frame, "rgba"))
            )
    assert read_inventory(Video(Source.at(str(tmp_path / "title.mov")))).beyond(Inventory()) == own
