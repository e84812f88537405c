"""The page that `events -o FILE.html` writes."""

import pytest

from dynkern import events
from tests.timeline.street import RATE, cross, grey, street, wrong_way

HOSTILE = '</script><img src=x onerror=alert(1)> $title "' + "很长的名字" * 12
PHONE = {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The page and its rows: a car going the wrong way, and then one that is far odder."""
    speeding = street(15, clear=(0, 8))
    cross(speeding, 5, 5)
    path = tmp_path_factory.mktemp("events") / "events.html"
    videos = {HOSTILE: grey(wrong_way()), "quiet": grey(street(10)), "gate": grey(speeding)}
    return path, events(videos, fps=RATE, output=path)


def focused(page):
    return page.evaluate("document.activeElement.getAttribute('aria-label') ?? ''")


def test_each_event_has_a_mark_at_its_time_and_a_card_whose_name_is_text(written, visit):
    path, rows = written
    page = visit(path)
    assert page.title().startswith("2 events in 3 files")
    assert page.locator(".card .name").evaluate_all("all => all.map(n => n.textContent)") == [
        HOSTILE,
        "gate",
    ]
    track, mark = (page.locator(name).first.bounding_box() for name in (".track", ".mark"))
    assert (mark["x"] - track["x"]) / track["width"] == pytest.approx(
        rows[0]["start"] / 40, abs=0.01
    )
    page.locator(".mark").last.click()
    assert focused(page).startswith("Event 2: gate")


def test_a_preview_plays_the_whole_event_with_a_clock_until_it_is_paused(written, visit):
    path, rows = written
    page = visit(path, motion="no-preference")
    video, clock = page.locator("video").first, page.locator(".clock").first
    page.wait_for_function("() => document.querySelector('video').currentTime > 0")
    seconds = rows[0]["end"] - rows[0]["start"] + 2 * 1.5
    assert video.evaluate("video => video.duration") == pytest.approx(seconds, abs=0.2)
    page.get_by_role("button", name="Pause").click()
    assert video.evaluate("video => video.paused")
    video.evaluate("video => new Promise(on => { video.onseeked = on; video.currentTime = 4.6 })")
    assert clock.inner_text() == f"0:{int(rows[0]['start'] + 3.1)}"


def test_the_arrow_keys_work_at_once_and_enter_enlarges(written, visit):
    page = visit(written[0])
    assert "arrow keys" in page.locator("header").inner_text()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#enlarged-title").inner_text().startswith("Event 2, speed.")
    assert page.locator("dialog video").bounding_box()["width"] > 1000
    page.keyboard.press("Escape")
    assert focused(page).startswith("Event 2:")
    assert page.locator(".card .line").first.inner_text().split("\n")[:2] == [
        "Event 1",
        "direction",
    ]


def test_the_timelines_have_an_axis_and_follow_the_cards_on_a_phone(written, visit):
    page = visit(written[0], window={"width": 360, "height": 420})
    labels = page.locator(".axis").first.locator("small").all_inner_texts()
    assert labels == ["0:00", "0:10", "0:20", "0:30"]
    page.evaluate("scrollTo(0, 1e6)")
    page.wait_for_function("() => document.getElementById('timelines').scrollTop > 0")
    panel, mark = (
        page.locator("#timelines").bounding_box(),
        page.locator(".mark").last.bounding_box(),
    )
    assert 0 == panel["y"] <= mark["y"] <= panel["height"] - mark["height"]


def test_the_keyboard_sorts_and_reaches_every_event(written, visit):
    page = visit(written[0])
    for key in ("Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    assert focused(page).startswith("Event 2:")
    page.keyboard.press("ArrowRight")
    assert focused(page).startswith("Event 1:")
    assert page.locator(".mark.current").inner_text() == "1"


def test_it_fits_a_phone(written, visit):
    page = visit(written[0], window=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator(".film").first.bounding_box()["width"] > 300
