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


def test_previews_move_until_they_are_paused(written, visit):
    page = visit(written[0], motion="no-preference")
    strip = page.locator(".strip").first
    assert strip.evaluate("async n => { await n.decode(); return n.naturalWidth }") == 16 * 360
    assert page.evaluate("document.getAnimations().length") == 2
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate("document.getAnimations().length") == 0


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
    assert page.locator(".frame").first.bounding_box()["width"] > 300
