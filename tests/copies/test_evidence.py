"""Each clause of the rule: on its own, and on footage that no other clause refuses."""

from dataclasses import replace

import numpy as np
import pytest

from dynkern.copies.align.evidence import Evidence, measure
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.align.run import Run
from tests.copies.films import RATE, film, track, track_of

COPY = Evidence(1, 1, 500, 0.2, 1, is_plain=False, steps=24, is_whole=False, is_retimed=False)


@pytest.mark.parametrize(
    ("changes", "refused", "accepted"),
    [
        ({}, 0.88, 0.90),
        ({"steps": 80}, 0.76, 0.78),
        ({"steps": 5000}, 0.64, 0.66),
        ({"is_whole": True, "steps": 10}, 0.88, 0.90),
        ({"is_whole": True, "steps": 40}, 0.71, 0.73),
        ({"is_retimed": True}, 0.93, 0.95),
        ({"is_retimed": True, "is_whole": True, "steps": 40}, 0.71, 0.73),
        ({"is_plain": True}, 0.97, 0.99),
        ({"is_plain": True, "is_whole": True}, 0.93, 0.95),
        ({"is_plain": True, "steps": 5000}, 0.84, 0.86),
    ],
)
def test_the_less_there_is_to_go_by_the_better_the_match_must_be(changes, refused, accepted):
    verdicts = [replace(COPY, motion=m, detail=m, **changes).is_copy for m in (refused, accepted)]
    assert verdicts == [False, True]


def measured(first, other):
    steps = np.arange(len(first))
    return measure(Run(Overlay(first, other, 0), 0, len(first), steps))


def test_a_clock_is_refused_for_the_little_that_moves():
    frames = film(0, 4, spots=0)
    frames[:, 2:5, 2:5] = np.repeat(np.random.default_rng(0).random(20), 5)[:, None, None]
    found = measured(track(frames, noise=0), track(frames + 0.01, noise=0))
    assert (found.is_copy, replace(found, moving_share=1).is_copy) == (False, True)


def test_a_tone_is_refused_for_its_few_frequencies():
    times = np.arange(4 * RATE) / RATE
    tone = np.cos(np.pi * times)[:, None]
    found = measured(track_of(tone, times), track_of(3 * tone, times))
    assert (found.is_copy, replace(found, frequencies=100).is_copy) == (False, True)


def test_one_animation_is_refused_over_two_dim_scenes():
    animation = film(1, 4, ground=0, spots=3) - film(1, 4, ground=0, spots=0)
    found = measured(*(track(0.3 + animation + 0.15 * film(n, 4, spots=0)) for n in (1, 2)))
    assert (found.is_copy, replace(found, scenery=1).is_copy) == (False, True)


@pytest.mark.parametrize(("contrast", "is_plain"), [(1, True), (0.02, False)])
def test_figures_on_a_flat_ground_are_plain_unless_they_are_faint(contrast, is_plain):
    frames = 0.4 + contrast * (film(1, 4, spots=3) - film(1, 4, spots=0))
    assert measured(track(frames, noise=0), track(frames + 0.01, noise=0)).is_plain == is_plain


def test_a_copy_agrees_in_detail_and_a_shifted_take_only_in_motion():
    original = track(film(1, 4))
    copy, late = (measured(original, track(film(1, 4, start=s), noise=0.02)) for s in (0, 0.06))
    assert (copy.is_copy, copy.is_whole, copy.is_plain) == (True, True, False)
    assert late.detail < min(late.motion, copy.detail)
