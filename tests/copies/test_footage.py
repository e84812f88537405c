import numpy as np
import pytest

from dynkern.models.footage import STEP, Footage
from dynkern.video.clip import Container, Recording
from dynkern.video.frames import Frame


def fitted(levels, times, end):
    model = Footage()
    for level, time in zip(levels, times, strict=True):
        picture = np.full((48, 64), level, np.uint8)
        model.see(Frame(time, picture.copy), picture)
    recording = Recording(
        times[0], end, len(times), len(times) / end, (64, 48), 1, False, Container()
    )
    return Footage.checked(model.finish(recording))


def test_a_step_is_the_weighted_mean_of_what_is_shown_around_it():
    random = np.random.default_rng(0)
    levels, times = random.integers(256, size=400), np.cumsum(random.uniform(0.01, 0.2, 400))
    steps = fitted(levels, times, times[-1] + 0.1)["footage/frames"][:, 0, 0]
    moments = np.arange(times[0], times[-1] + 0.1, 2e-4)
    shown = levels[np.searchsorted(times, moments, side="right") - 1]
    for step in range(0, len(steps), 7):
        weights = (1 - abs((moments - times[0]) / STEP - step - 0.5)).clip(0)
        assert steps[step] == pytest.approx(np.average(shown, weights=weights), abs=1)


@pytest.mark.parametrize("rate", [0.001, 1, 240])
def test_an_hour_takes_under_15_megabytes_and_a_time_lapse_far_less(rate):
    arrays = fitted(np.arange(250), np.arange(250) / rate, 250 / rate)
    frames, step = arrays["footage/frames"], arrays["footage/step"]
    assert len(frames) == round(250 / rate / step) <= 16 * 250
    assert frames[0].nbytes * 3600 / step < 15e6
