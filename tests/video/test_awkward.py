"""Containers, codecs and kinds of damage that people meet."""

import csv
import os
import shutil
import subprocess
import sys

import av
import numpy as np
import pytest

from dynkern.basics.errors import InputError
from dynkern.video import environment
from dynkern.video.headers import Header
from dynkern.video.readers.base import Unsuited
from dynkern.video.readers.opencv import OpenCVReader
from dynkern.video.readers.pyav import PyAVReader
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from tests.video.footage import AWKWARD, REFERENCE, drifting, encode, error, read

MANIFEST = list(csv.DictReader((AWKWARD / "manifest.csv").read_text().splitlines()))
REASONS = {
    "missing_moov.mp4": "index is missing",
    "empty.mp4": "0 bytes",
    "html_error_page.mp4": "failed download",
    "audio_only.mp4": "sound but no video",
    "notes.txt": "is text",
    "still.jpg": "single picture",
    "single_frame.mp4": "single picture",
}


def rows(*outcomes):
    return [(row["file"], int(row["frames"])) for row in MANIFEST if row["expect"] in outcomes]


@pytest.fixture(scope="module")
def reference():
    """Decoded by another route than the product's."""
    with av.open(REFERENCE) as container:
        frames = container.decode(video=0)
        return np.stack([f.to_ndarray(width=64, height=48, format="gray") for f in frames])


def correlation(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


@pytest.mark.parametrize(("name", "frames"), rows("same"))
def test_sound_file_gives_every_frame_at_its_time(name, frames, reference, capfd):
    (clip,), notices = read(AWKWARD / name)
    assert len(clip.frames) == (frames // 2 if "50fps" in name else frames)
    assert (notices, *capfd.readouterr()) == ([], "", "")
    assert clip.times[0] == 0
    assert (np.diff(clip.times) > 0).all()
    first = 10 if name == "editlist_trim.mp4" else 0
    assert clip.end == pytest.approx(2.4 - first / 25, abs=0.1)
    steady = name == "vfr_dropped.mp4" or clip.rate < 20
    shown = np.round(clip.times * 25).astype(int) if steady else np.arange(first, 60)
    assert correlation(clip.frames, reference[shown]) > 0.93


def test_other_content_is_unlike_the_reference(reference):
    (clip,), _ = read(AWKWARD / "other_content.mp4")
    assert abs(correlation(clip.frames, reference)) < 0.5


@pytest.mark.parametrize(("name", "frames"), rows("partial"))
def test_damaged_file_gives_what_is_left(name, frames, reference, capfd):
    (clip,), notices = read(AWKWARD / name)
    assert len(clip.frames) == frames
    assert notices == [f"is damaged or cut short; {frames} frames were recovered."]
    assert error(clip.frames[:15], reference[:15]) < 4
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", [name for name, _ in rows("refuse")])
def test_useless_file_is_refused_with_its_reason(name, capfd):
    with pytest.raises(InputError, match=REASONS[name]):
        read(AWKWARD / name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["rotate90.mp4", "rotate180.mp4", "resolution_down.ts"])
def test_the_two_readers_agree(name):
    path = str(AWKWARD / name)
    one, other = (
        np.stack([frame.pixels.astype(float) for frame in reader.decode()])
        for reader in (OpenCVReader(path, Header()), PyAVReader(path, Header()))
    )
    assert np.abs(one - other).mean() < 3


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mp4", "libx264", "yuv420p10le"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.flv", "flv", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
        ("a.m2ts", "libx264", "yuv420p"),
        ("a.mkv", "ffv1", "yuv420p"),
        ("a.gif", "gif", "gray"),
    ],
)
def test_a_cut_is_noticed_in_any_container(tmp_path, name, codec, layout):
    options = {"movflags": "faststart"} if name == "a.mp4" else {}
    grain = np.random.default_rng(0).integers(0, 30, (100, 48, 64), np.uint8)
    path = encode(tmp_path / name, drifting(100) + grain, 25, codec, layout, **options)
    (whole,), notices = read(path)
    assert (len(whole.frames), notices) == (100, [])
    os.truncate(path, path.stat().st_size * 7 // 10 + 1)
    (part,), (notice,) = read(path)
    assert "cut short" in notice
    assert 20 < len(part.frames) < 100
    np.testing.assert_array_equal(part.frames[:20], whole.frames[:20])


@pytest.mark.parametrize("name", ["a b", "http:x", "a%d", "a\nb", "-a", "a*", "é日本", "\udcff"])
@pytest.mark.parametrize("original", ["reference.mp4", "h264_10bit.mp4"])
def test_odd_names_are_only_names(tmp_path, monkeypatch, name, original):
    monkeypatch.chdir(tmp_path)
    try:
        shutil.copy(AWKWARD / original, f"{name}.mp4")
    except OSError:
        pytest.skip("this file system does not allow the name")
    assert len(read(f"{name}.mp4")[0][0].frames) == 60


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    shutil.copy(AWKWARD / "transport.ts", "other.ts")
    path = tmp_path / "list.m3u8"
    path.write_text(playlist)
    with pytest.raises(InputError, match="playlists are not followed"):
        read(path)
    # The readers refuse it too, should one get past the first look.
    with pytest.raises(Unsuited):
        next(OpenCVReader(str(path), Header()).decode())
    with pytest.raises(InputError, match="not video in any known format"):
        next(PyAVReader(str(path), Header()).decode())


def test_noise_and_missing_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        Reading(Source("a", str(tmp_path / "a.mp4"), "0"), FitSettings()).skim()
    (tmp_path / "a.mp4").write_bytes(np.random.default_rng(0).bytes(50_000))
    with pytest.raises(InputError, match="not video in any known format"):
        read(tmp_path / "a.mp4")


def test_each_frame_beats_and_the_environment_is_left_alone():
    beats, before = [], dict(os.environ)
    Reading(Source.at(str(REFERENCE)), FitSettings(), beat=lambda: beats.append(1)).skim()
    assert len(beats) >= 60
    assert dict(os.environ) == before


def test_libraries_are_imported_only_when_needed():
    script = (
        "import sys, dynkern.video.walk\n"
        "print({'cv2', 'numpy'} & set(sys.modules))\n"
        "from dynkern.video.reading import FitSettings, Reading, Source\n"
        "list(Reading(Source.at(sys.argv[1]), FitSettings()).clips())\n"
        "print({'scenedetect', 'PIL'} & set(sys.modules))\n"
    )
    done = subprocess.run([sys.executable, "-c", script, REFERENCE], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("set()\nset()\n", "")


def test_on_macos_the_decoders_load_in_silence_and_stderr_comes_back(monkeypatch, capfd):
    monkeypatch.setattr(sys, "platform", "darwin")
    loaded = []
    monkeypatch.setattr(environment, "import_module", lambda _: loaded.append(os.write(2, b"objc")))
    environment.load_decoders_quietly()
    os.write(2, b"after")
    assert (len(loaded), capfd.readouterr().err) == (2, "after")
