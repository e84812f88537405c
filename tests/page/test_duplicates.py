"""The list of duplicates, and a pair of them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from dynkern.copies.choose.members import Group
from dynkern.copies.verify.findings import Findings, Patch
from dynkern.render.passages import MIN_BYTES, PASSAGE_SECONDS, choose_passages, film_pairs
from tests.page.samples import (
    THUMBNAIL,
    choose,
    clock_faces,
    collection,
    groups,
    member,
    names,
    saved_rows,
    settle,
)


@pytest.fixture
def page(show):
    found = groups()
    page = show(collection(duplicates=found, passages=film_pairs(found, clock_faces, 10**7)))
    choose(page, "Duplicates")
    return page


def saved_copies(page):
    return [row["path"].rpartition("/")[2] for row in saved_rows(page, "Save copies")]


def test_each_file_has_its_facts_and_each_group_its_room(page):
    assert names(page, "#list")[:2] == ["fire/clip6.mp4", "fire/clip0.mp4"]
    heading, best, _, part, overlap = page.locator(".row").all_inner_texts()[:5]
    assert heading == "Group 1 · 4 files · 5.00 MB to free"
    assert all(fact in best for fact in ("640×480", "7.00 MB", "Best", "highest resolution"))
    assert "Part" in part
    assert "own picture (8.0 s)" in overlap
    assert page.text_content("#list-summary") == "10.0 MB to free"
    assert "/home/private" not in page.content()


def test_no_way_of_selecting_puts_the_best_or_own_footage_in_the_saved_list(page):
    choose(page, "Clips")
    page.get_by_role("button", name="Select all").click()
    choose(page, "Duplicates")
    page.locator("#row-1").click(modifiers=["Control"])  # the best
    page.locator("#row-4").click(modifiers=["Shift"])  # on to the overlap
    page.keyboard.press("Space")
    assert saved_copies(page) == ["clip0.mp4", "clip3.mp4"]
    page.get_by_role("button", name="Select all but the best").click()
    page.reload()
    rows = saved_rows(page, "Save copies")
    assert [row["relation"] for row in rows] == ["same", "part", "same"]
    assert rows[2] == {
        "path": "videos/smoke/clip4.mp4",
        "keep": "videos/smoke/clip1.mp4",
        "group": "2",
        "best": "False",
        "relation": "same",
        "distance": "0.0523",
        "bytes": "5000000",
        "note": "smaller",
    }


def test_selecting_follows_the_filter(page):
    page.fill("#filter", "clip3")
    page.get_by_role("button", name="Select all but the best").click()
    assert saved_copies(page) == ["clip3.mp4"]
    assert page.inner_text("#selected-files p") == "1 file · 4.00 MB"
    page.locator(".row.group .check").click()
    assert page.inner_text("#selected-files p") == "None selected"


def test_a_pair_draws_its_stretches_and_plays_in_step(page):
    page.locator("#row-4").click()
    assert "Keep both" in page.text_content("#pair-verdict")
    assert "distance 0.1023" in page.text_content("#sides")
    boxes = "all => all.map((rect) => [rect.x.baseVal.value, rect.width.baseVal.value])"
    drawn = page.locator("#timelines .shared").evaluate_all(boxes)
    assert drawn == [[50, 20], [0, 20], [5, 40], [60, 40]]

    def times_seen():
        settle(page)
        shots = [frame.screenshot() for frame in page.locator("#sides .frame:visible").all()]
        greys = [cv2.imdecode(np.frombuffer(s, np.uint8), cv2.IMREAD_GRAYSCALE) for s in shots]
        return [np.median(grey) / 10 for grey in greys]

    best, copy = times_seen()
    assert best - copy == pytest.approx(10, abs=0.2)
    width = page.locator("#timelines").bounding_box()["width"]
    page.click("#timelines", position={"x": 0.8 * width, "y": 80})
    assert times_seen() == pytest.approx([5, 16], abs=0.2)
    page.click("#timelines", position={"x": 0.4 * width, "y": 80})
    assert times_seen() == pytest.approx([8], abs=0.2)
    assert page.get_by_text("Only in the copy").is_visible()
    page.click("#timelines", position={"x": 0.85 * width, "y": 12})
    assert times_seen() == pytest.approx([17], abs=0.2)
    assert page.get_by_text("Not in the copy").is_visible()

    frame = page.input_value("#pair-moment")
    page.get_by_role("button", name="Pause the pair").click()
    page.wait_for_function("frame => byId('pair-moment').value !== frame", arg=frame)
    page.keyboard.press("Escape")
    assert page.locator("#map").is_visible()


def test_a_copy_shows_its_keep_what_it_alone_has_and_where(show):
    whole = 0, 20, 0, 20
    findings = Findings(picture=[(3.0, 3.2)], sound=[(10.0, 14.0)], worst=Patch(3.1, 3.1, 0.5, 0.5))
    dub = member(0, "overlap", whole, own=("sound", "subtitles"), own_seconds=0.0)
    edit = member(1, "overlap", whole, own=("picture", "sound"), own_seconds=0.2, findings=findings)
    small = member(2, "same", whole, keep=dub.copy, other=dub.copy)
    found = [Group(member(3, "best"), [dub, edit, small])]
    passages, closeups = film_pairs(found, clock_faces, 10**7), {1: (THUMBNAIL, THUMBNAIL)}
    page = show(collection(duplicates=found, passages=passages, closeups=closeups))
    choose(page, "Duplicates")
    assert page.locator(".row.file .line > .cut").all_text_contents()[1:] == [
        "own sound and subtitles",
        "own picture (0.20 s) and sound",
        "in fire/clip0.mp4",
    ]
    page.locator("#row-4").click()
    assert page.locator("#sides bdi").all_text_contents() == ["fire/clip0.mp4", "water/clip2.mp4"]
    assert page.locator("#evidence > *").all_text_contents()[:2] == ["Keep", "fire/clip0.mp4"]
    page.keyboard.press("Space")
    assert [row["keep"] for row in saved_rows(page, "Save copies")] == ["videos/fire/clip0.mp4"]

    page.locator("#row-3").click()
    assert page.locator("#evidence button").all_text_contents() == [
        "0:03.0–0:03.2",
        "0:10.0–0:14.0",
    ]
    assert page.get_attribute("#timelines .sound", "x") == "50"
    assert page.locator("#closeups img:visible").count() == 2
    page.get_by_role("button", name="0:03.0–0:03.2").click()
    assert page.locator("#sides .caption").all_text_contents() == ["0:03.1", "0:03.1"]


def test_an_open_clip_leads_to_the_duplicates_of_its_file(page):
    choose(page, "Clips")
    page.locator("#row-1").click()
    page.locator(".shelf:has-text('Duplicate files') .open").first.click()
    assert page.locator("#sides bdi").all_text_contents() == ["smoke/clip1.mp4", "smoke/clip4.mp4"]


def test_passages_keep_to_their_stretch_and_its_speed():
    copy = member(0, "overlap", (0, 1, 30, 32), (10, 20, 0, 20))
    passages = choose_passages(copy, replace(copy.copy, end=32.0), 6)
    assert len(passages) == 6
    only_in_other = [passage.in_other for passage in passages if passage.in_copy is None]
    assert only_in_other == [(21.75, 23.25), (26.75, 28.25)]
    for passage in passages[:-2]:
        start, end = passage.in_copy
        assert 0 < end - start <= PASSAGE_SECONDS
        if passage.in_other:
            lag = 30 if end <= 1 else -20
            assert passage.in_other == pytest.approx([2 * start + lag, 2 * end + lag])
        else:
            assert 1 <= start < end <= 10
    assert {passage.in_other is None for passage in passages} == {True, False}


@pytest.mark.parametrize(("room", "filmed"), [(0, 0), (3 * MIN_BYTES, 3), (400_000, 5)])
def test_the_pictures_of_pairs_keep_within_their_room(room, filmed):
    rng = np.random.default_rng(0)

    def noise(file, times, side):
        return [rng.integers(256, size=(side // 2, side, 3), dtype=np.uint8) for _ in times]

    group = Group(member(9, "best"), [member(n, "same", (0, 20, 0, 20)) for n in range(5)])
    passages = film_pairs([group], noise, room)
    assert len(passages) == filmed
    assert sum(len(p.strip + p.other_strip) for plan in passages.values() for p in plan) <= room


def test_a_pair_without_pictures_still_has_its_timelines(show):
    def only_the_copies(file, times, side):
        return [] if file.source == 1 else clock_faces(file, times, side)

    found = groups()[1:]
    passages = film_pairs(found, only_the_copies, 10**6)
    page = show(replace(collection(), duplicates=found, passages=passages))
    choose(page, "Duplicates")
    page.locator(".row.group").click()
    assert page.get_by_text("no pictures of this pair").count() == 2
    assert page.locator("#timelines .band").count() == 1
