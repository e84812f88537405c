import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import dynkern
from dynkern.neighbors.lists import overlapping
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from tests.support import SIZE


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(dynkern, name).__doc__ for name in dynkern.__all__)


def test_a_script_needs_no_main_guard(waves):
    script = waves / "script.py"
    script.write_text("import dynkern\nprint(dynkern.fit('clips/down', store='s').clips)")
    assert subprocess.check_output([sys.executable, script], timeout=120) == b"4\n"


def test_clips_feed_an_svm_in_a_grid_search(waves):
    names = [row["clip"] for row in dynkern.list_clips()]
    labels = [name.split("/")[1] for name in names]
    pipeline = make_pipeline(dynkern.ClipKernel(kernel="trace"), SVC(kernel="precomputed", C=100))
    grid = {"clipkernel__options": [{"lambda_": 9}, {"view": "patches"}]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(names, labels)
    assert search.best_params_ == {"clipkernel__options": {"view": "patches"}}
    assert pickle.loads(pickle.dumps(search)).predict(names).tolist() == labels


def test_without_a_bandwidth_the_transformer_gives_the_kernel_itself(waves):
    whole = dynkern.gram(kernel="trace")
    step = dynkern.ClipKernel(kernel="trace", bandwidth=None).fit(whole.clips[:5])
    np.testing.assert_allclose(step.transform(whole.clips[5:]), whole.matrix[5:, :5], rtol=1e-6)


@pytest.mark.usefixtures("quiet_opencv")
def test_synth_plays_the_clips_own_rhythm(waves):
    def rhythm(frames):
        return abs(np.fft.rfft(frames - frames.mean(axis=0), 400, axis=0)).sum(axis=(1, 2)).argmax()

    played = dynkern.synth("clips/quick/0.npy", frames=40, output="new.mp4", scale=4)
    assert rhythm(played) == pytest.approx(rhythm(np.load("clips/quick/0.npy")), abs=2)
    assert (played != dynkern.synth("clips/quick/0.npy", frames=40, seed=1)).any()
    first = cv2.VideoCapture("new.mp4").read()[1][..., 0] / 255
    assert abs(cv2.resize(first, SIZE, interpolation=cv2.INTER_AREA) - played[0]).mean() < 0.03


def test_overlapping_windows(waves):
    files = ["clips/down/0.npy", "clips/down/1.npy"]
    dynkern.fit(files, store="w", size=SIZE, split="windows", clip_frames=20, stride=10, jobs=1)
    expected = [[0, 2], [0, 3], [1, 3], [3, 5], [3, 6], [4, 6]]
    assert overlapping(Clips.read(DiskStore.at("w"))).tolist() == expected


def test_numpy_numbers_serve_as_options(waves):
    assert dynkern.fit("clips", size=np.array(SIZE), order=4.0).unchanged == 12
    result = dynkern.gram(kernel="compound", q=np.int64(2), lambda_=np.float32(0.5))
    assert result.kernel == "compound --lambda 0.5 --q 2"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": "64x48"}, "a tuple"),
        ({"center": "no"}, "True or False"),
        ({"order": 2.5}, "whole"),
    ],
)
def test_an_option_of_the_wrong_type_is_refused(waves, options, words):
    with pytest.raises(dynkern.UsageError, match=words):
        dynkern.fit("clips", **options)


def test_synth_stays_in_range_though_the_model_drifts(waves):
    drift = np.cumsum(np.random.default_rng(0).normal(0.004, 0.004, (40, 1, 1)), axis=0)
    np.save("drift.npy", (0.3 + drift * np.linspace(0, 1, 192).reshape(12, 16)).astype(np.float32))
    dynkern.fit("drift.npy")
    played, clip = dynkern.synth("drift.npy", frames=5000), np.load("drift.npy")
    assert abs(played - clip.mean(axis=0)).max() < 1.3 * abs(clip - clip.mean(axis=0)).max()
