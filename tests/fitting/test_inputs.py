"""Models that the product has never heard of read colour, sound, key frames and the container."""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
import pytest

import dynkern
from dynkern.kernels.base import DivergenceKernel, Sketch
from dynkern.kernels.table import KERNELS
from dynkern.models.base import ClipModel, Field, FileModel, Input
from dynkern.models.table import MODELS
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from tests.video.footage import drifting

# Each file's shares of red and of blue, and the pitch of its tone in kHz.
FILES = {"a": (1, 0.2, 0.5), "b": (0.9, 0.3, 0.5), "c": (0.2, 1, 0.5), "d": (1, 0.2, 2)}


class Mood(ClipModel):
    name, version, arrays = "mood", 1, (Field("mood/point", np.float64),)
    reads, by_default = frozenset({Input.COLOUR, Input.SOUND}), False

    def fit(self, clip, settings):
        blue, green, red = clip.colours.mean(axis=(0, 1, 2))
        [sound] = clip.sound
        pitch = np.abs(np.fft.rfft(sound)).argmax() * 8 / len(sound)
        return {"mood/point": np.array([red / green, blue / green, pitch])}


@dataclass(frozen=True, kw_only=True)
class MoodKernel(DivergenceKernel):
    name, advice, models = "mood", "Clips of one colour and one pitch.", ("mood",)
    sketch = (Sketch("mood/point", np.asarray),)

    def prepare(self, models):
        return {"point": models["mood/point"]}

    def compare(self, left, right):
        return ((left["point"][:, None] - right["point"]) ** 2).sum(axis=2)

    def pair_bytes(self, prepared):
        return 32


class Census(FileModel):
    """It has no `see`, so it would fail if it were shown every frame."""

    name, version, arrays = "census", 1, (Field("census/counts", np.int64),)
    reads, by_default = frozenset({Input.SOUND, Input.KEY_FRAMES, Input.CONTAINER}), False
    keys = samples = 0

    def see_key_frame(self, frame):
        self.keys += 1

    def hear(self, block):
        self.samples += len(block.samples)

    def finish(self, recording):
        facts = recording.frames, *recording.resolution, recording.container.colour
        return {"census/counts": np.array([self.keys, self.samples, *facts])}


class Given(ClipModel):
    name, version, arrays, reads = "given", 1, (Field("given/number", np.int64),), frozenset()

    def fit(self, clip, settings):
        raise AssertionError("it reads nothing")


def write(path, seed, red, blue, pitch):
    with av.open(path, "w") as container:
        options = {"crf": "10", "g": "10", "sc_threshold": "0"}
        picture = container.add_stream("libx264", 25, options, width=64, height=48)
        sound = container.add_stream("pcm_s16le", 16000, layout="mono")
        for grey in drifting(50, seed=seed):
            pixels = (grey[..., None] * np.array([red, 1, blue])).astype(np.uint8)
            container.mux(picture.encode(av.VideoFrame.from_ndarray(pixels)))
        tone = np.sin(2 * np.pi * pitch * np.arange(32000) / 16, dtype=np.float32) / 2
        frame = av.AudioFrame.from_ndarray(tone[None], "flt", "mono")
        frame.sample_rate, frame.pts, frame.time_base = 16000, 0, Fraction(1, 16000)
        container.mux(picture.encode(None) + sound.encode(frame) + sound.encode(None))


def stored(name):
    clips = Clips.read(DiskStore.at(None))
    return (clips.models if name == "mood/point" else clips.sources.models).load([name])[name]


def test_an_opt_in_model_reads_what_it_declares_and_its_kernel_finds_neighbours(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for model in Mood, Census, Given:
        monkeypatch.setitem(MODELS, model.name, model)
    monkeypatch.setitem(KERNELS, "mood", MoodKernel)
    for seed, (name, facts) in enumerate(FILES.items()):
        write(f"{name}.mkv", seed, *facts)
    dynkern.fit(["a.mkv", "b.mkv", "c.mkv"], jobs=1)
    assert dynkern.fit().unchanged == 3
    with pytest.raises(dynkern.StoreError, match="mood is missing"):
        dynkern.gram(kernel="mood")

    assert dynkern.fit(models="census", jobs=1).completed == 3
    assert dynkern.fit(models="all", jobs=1).completed == 3
    assert dynkern.fit("d.mkv", jobs=1).files == 1  # which gets the models that the store has
    np.testing.assert_allclose(stored("mood/point"), list(FILES.values()), atol=0.03)
    assert stored("census/counts").tolist() == [[5, 16000, 50, 64, 48, True]] * 4
    nearest = dynkern.search("a.mkv", kernel="mood")
    assert [row["clip"] for row in nearest] == ["b.mkv", "c.mkv", "d.mkv"]
