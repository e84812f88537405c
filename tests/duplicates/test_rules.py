"""Each clause of the rules that turn measurements into answers."""

from pathlib import Path

import pytest

from dynkern.copies.choose.detail import PictureMeasures
from dynkern.copies.choose.judge import Verdict
from dynkern.copies.stretch import Stretch
from dynkern.copies.verify.differences import picture_findings
from dynkern.copies.verify.findings import Findings, Inventory, joined
from dynkern.copies.verify.logos import MarkMeasures
from dynkern.copies.verify.patches import Area
from dynkern.copies.verify.pictures import Difference, PictureReport
from dynkern.copies.verify.sections import Subject, sections
from dynkern.copies.verify.sound import Second

DAY = 24 * 3600


@pytest.mark.parametrize(
    ("findings", "rest", "relation", "own", "is_spare"),
    [
        ({}, {}, "same", [], True),
        ({"logo": True}, {}, "same", [], True),
        ({}, {"lacking_seconds": 2}, "part", [], True),
        ({"picture": [(1, 2)]}, {"lacking_seconds": 2}, "overlap", ["picture"], False),
        ({"sound": [(1, 2)]}, {}, "overlap", ["sound"], False),
        ({"container": ["chapters"]}, {}, "overlap", ["chapters"], False),
        ({}, {"sidecars": [Path("a.srt")]}, "overlap", ["sidecar"], False),
        ({"failure": "crashed"}, {}, "overlap", ["unverified"], False),
        ({}, {"advantages": ["HDR"]}, "same", [], False),
        ({}, {"unverified": "out of reach"}, "same", [], False),
    ],
)
def test_the_verdict(findings, rest, relation, own, is_spare):
    verdict = Verdict(Findings(**findings), **{"lacking_seconds": 0} | rest)
    assert (verdict.relation, verdict.own, verdict.is_spare) == (relation, own, is_spare)


@pytest.mark.parametrize(
    ("changes", "is_logo"),
    [
        ({}, True),
        ({"area_share": 0.3}, False),
        ({"width_share": 0.4}, False),
        ({"unsteady_share": 0.8}, False),
        ({"contrast_times": 1.2}, False),
        ({"contrast_times": 1.2, "stillness_times": 5}, True),
        ({"in_a_corner": False}, False),
        ({"in_a_corner": False, "covers_change": True}, True),
        ({"picture_changes": False}, False),
        ({"is_blur": True}, False),
    ],
)
def test_what_is_a_logo(changes, is_logo):
    assert (
        MarkMeasures(0.03, 0.15, True, 8, 1, 0.05, False, True, False)._replace(**changes).is_logo
        is is_logo
    )


@pytest.mark.parametrize(
    ("shares", "is_own"), [((0.15, 0.002), False), ((0.4, 0.002), True), ((0.06, 0.02), True)]
)
def test_what_is_another_sound(shares, is_own):
    assert Second((0, 1), *shares).is_own is is_own


@pytest.mark.parametrize(
    ("measures", "traits"),
    [
        ({"noise": 3}, {"is_noisy"}),
        ({"noise": 3, "middle": 0.3}, {"is_sharper"}),  # real grain, which the other has lost
        ({"blocking": 0.3, "bits_times": 0.2, "middle": 0.4}, {"is_blocky"}),
        ({"noise": 3, "pixels_times": 2, "middle": -0.1}, set()),
        ({"blocking": 0.3}, set()),
        ({"blocking": 0.3, "bits_times": 0.2, "pixels_times": 0.25}, set()),
        ({"pixels_times": 2, "middle": -0.08}, {"is_enlarged"}),
        ({"pixels_times": 2, "middle": -0.02, "fine": 1}, set()),  # the other was sharpened
        ({"pixels_times": 2, "middle": -0.08, "error": 1}, set()),
        ({"middle": 0.1, "error": 0.2}, set()),
    ],
)
def test_the_traits_of_a_picture(measures, traits):
    measured = PictureMeasures(**{"pixels_times": 1, "error": 0} | measures)
    names = "is_noisy", "is_blocky", "is_enlarged", "is_sharper"
    assert {name for name in names if getattr(measured, name)} == traits


@pytest.mark.parametrize(
    ("ours", "theirs", "own"),
    [
        ({"date": 9 * DAY, "date_is_recorded": True}, {}, ["date"]),
        ({"date": 9 * DAY, "date_is_recorded": True}, {"date": 99 * DAY}, ["date"]),
        ({"date": 9 * DAY, "date_is_recorded": True}, {"date": 9 * DAY + 7201}, []),
        ({"date": 9 * DAY, "date_is_recorded": True}, {"date": 9 * DAY + 7000}, ["date"]),
        ({"date": 9 * DAY, "date_is_recorded": True}, {"date": DAY}, []),
        ({"date": 9 * DAY}, {}, []),
        ({"place": (48.85, 2.35)}, {"place": (48.8501, 2.35)}, []),
        ({"place": (48.85, 2.35)}, {"place": (40.0, 2.35)}, ["place"]),
        ({"telemetry": True}, {}, ["place"]),
        ({"chapters": ("Chapter 01", "Chapter 02")}, {"chapters": ("", "")}, []),
        ({"chapters": ("Chapter 01", "Chapter 02")}, {}, ["chapters"]),
        ({"chapters": ("Dawn", "Dusk")}, {"chapters": ("", "")}, ["chapters"]),
        ({"video_tracks": ("rear",)}, {}, ["video track"]),
    ],
)
def test_what_only_one_container_holds(ours, theirs, own):
    assert Inventory(**ours).beyond(Inventory(**theirs)) == own


def test_many_spans_are_joined_where_they_are_nearest_and_none_is_lost():
    assert joined([(2, 3), (0, 1), (1.05, 1.5), (2.2, 2.4)]) == [(0, 1.5), (2, 3)]
    spans = [(n * n, n * n + 0.5) for n in range(300)]
    assert joined(spans) == [(0, 100 * 100 + 0.5), *spans[101:]]


@pytest.mark.parametrize(
    ("seconds", "excess", "usual", "counts"),
    [(0.5, 1.2, 0.7, False), (0.5, 1.2, 0.2, True), (0.04, 2, 0.7, True), (1, 1.2, 0.7, True)],
)
def test_a_glitch_is_brief_and_faint_and_in_a_starved_copy(seconds, excess, usual, counts):
    subject = Subject(None, (0, 10), 25, None)
    [section] = sections(subject, subject, [Stretch(0, 10, 0, 10, 1, 10)])
    difference = Difference(3, 3 + seconds, 3, 3, Area(0.1, 0.1, 0.2, 0.2, excess, 0.15, 0.15))
    found = picture_findings([(section, PictureReport([difference], usual_excess=usual))])
    assert found.picture == [(3, 3 + seconds)] * counts
