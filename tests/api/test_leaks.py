import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import dynkern
from dynkern.learn import leaks


def clouds(seed, frames=75):
    """Footage that never repeats itself."""
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(frames, 24, 32)), (4, 3, 3))
    return (0.5 + 0.15 * noise / noise.std()).clip(0, 1)


def collect(arrays, models="blend,footage", **settings):
    return dynkern.Collection.from_arrays(arrays, models=models, size=(32, 24), fps=25, **settings)


def named(caplog):
    return [message.strip() for message in caplog.messages if message.startswith("  ")]


FILES = {name: clouds(seed) for seed, name in enumerate("abcd")}
FILES |= {"copy": FILES["a"], "edit": 0.8 * FILES["b"][10:, :, ::-1]}
LABELS = list("xyxyxy")


@pytest.fixture(scope="module")
def clips():
    return collect(FILES)


def test_copies_that_cross_a_split_are_named(clips, caplog):
    clips.evaluate(LABELS, splits=["train"] * 4 + ["test", "val"])
    assert named(caplog) == ["a (train) and copy (test)", "b (train) and edit (val)"]


def test_copies_within_a_group_are_no_leak(clips, caplog):
    clips.evaluate(LABELS, groups=[1, 2, 3, 3, 1, 4])
    assert named(caplog) == ["b (2) and edit (4)"]


def test_without_a_search_exact_copies_are_still_named(clips, caplog, monkeypatch):
    caplog.set_level("INFO", "dynkern")
    clips.evaluate(LABELS, find_copies=False)
    collect(FILES, models="blend").evaluate(LABELS)
    monkeypatch.setattr(leaks, "UNASKED_SECONDS", 10)
    clips.evaluate(LABELS)
    assert named(caplog) == ["a and copy"] * 3
    assert "edited copies cannot be found" in caplog.text
    assert "find_copies=True" in caplog.text


def test_only_the_windows_that_hold_shared_footage_are_named(caplog):
    film = clouds(7, 225)
    clips = collect({"film": film, "cut": 0.9 * film[75:150]}, split="windows", clip_frames=75)
    clips.evaluate(list("xyxy"), splits=["train"] * 3 + ["test"])
    assert named(caplog) == [f"film#t=3,6 (train) and {clips.names[3]} (test)"]


def test_overlapping_windows_are_named(caplog):
    clips = collect({"film": clouds(7, 100)}, "blend", split="windows", clip_frames=40, stride=20)
    clips.evaluate(list("xyxy"), splits=["train", "train", "test", "test"])
    assert named(caplog) == ["film#t=0.8,2.4 (train) and film#t=1.6,3.2 (test)"]
