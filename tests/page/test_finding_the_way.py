"""Names that can be told apart, the filter's times and groups, a reload, and a phone."""

import pytest

from tests.page.samples import (
    PHONE,
    choose,
    collection,
    file_names,
    groups,
    names,
    saved_rows,
    settle,
    with_clips,
)

# The letters that are really drawn: not cut off by any box, nor covered, nor beyond the window.
LEGIBLE = """(node) => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    let seen = "";
    for (let text; (text = walker.nextNode()); ) {
        for (let at = 0; at < text.length; at++) {
            const letter = new Range();
            letter.setStart(text, at);
            letter.setEnd(text, at + 1);
            const { right, y, height } = letter.getBoundingClientRect();
            const cut = text.parentNode.scrollWidth > text.parentNode.clientWidth;
            const hit = document.elementFromPoint(right + (cut ? 11 : -1), y + height / 2);
            if (hit === text.parentNode) seen += text.data[at];
        }
    }
    return seen;
}"""


def legible(locator):
    return [one.evaluate(LEGIBLE) for one in locator.all()]


def in_sight(locator):
    box, window = locator.bounding_box(), locator.page.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= window["height"]


@pytest.mark.parametrize("width", [1920, 1100, 390])
def test_every_card_can_be_read_when_the_keyboard_reaches_it(show, width):
    page = show(collection(), window={"width": width, "height": 900})
    page.locator(".row").first.click()
    page.locator(".card .open").first.focus()
    for key in ["ArrowRight"] * 9 + ["ArrowLeft"] * 9:
        page.keyboard.press(key)
        card = page.locator(".open:focus")
        assert "".join(legible(card.locator("span.line"))) == "".join(
            card.locator("span.line").all_text_contents()
        )


def test_a_reload_keeps_the_very_windows_that_were_chosen_and_every_choice(show):
    def window(index):
        return {"path": "film.mp4", "source": 0, "start": index / 50, "end": 2 + index / 50}

    page = show(with_clips(collection(), window))
    page.locator("#row-1").click(modifiers=["Control"])
    page.locator("#row-2").click()
    for option in ("Outliers", "Cluster", "t-SNE", "Both"):
        choose(page, option)
    page.get_by_role("button", name="Light or dark").click()
    page.fill("#filter", "odd")
    before = page.inner_text("body")
    page.reload()
    assert [row["start"] for row in saved_rows(page)] == ["0.02"]
    chosen = page.locator(":checked + span").all_text_contents()
    assert chosen == ["Outliers", "Both", "t-SNE", "Cluster"]
    assert page.get_attribute("html", "data-theme") == "dark"
    assert (page.input_value("#filter"), page.inner_text("body")) == ("odd", before)


def test_the_filter_finds_the_shot_that_is_playing_and_the_groups_of_the_legend(show):
    labels = ["Bob’s", "Ann's", None, "cluster 12", "x", "x"]

    def shot(index):
        return {"start": 1000.0 * index, "end": 1000.0 * index + 1000, "label": labels[index]}

    page = show(with_clips(collection(6), shot))
    for query, found in {
        "20:00": [1],
        "16:40": [1],
        "1:10:00.5": [4],
        "2500.5": [2],
        "90s": [0],
        "20:00-21:00": [1],
        "16:40–50:00": [1, 2],
        "Cluster 1": [0, 3],
        "cluster  12": [3],
        "cluster 2 ann": [1],
        "No label": [2],
        "bob's": [0],
        "Ann’s": [1],
    }.items():
        page.fill("#filter", query)
        assert names(page, "#list") == file_names(found), query


@pytest.mark.parametrize(
    "pattern",
    [
        "cam{0}/0001.mp4",
        "site{0}/the_same_long_folder_for_all/2024/0001.mp4",
        "Holiday_in_the_mountains_2024_day{0}_north_face_final_export.mp4",
        "京都の桜と夜の川京都の桜と夜の川{0}京都の桜と夜の川第三.mp4",
    ],
)
def test_names_that_differ_anywhere_look_different(show, pattern):
    page = show(with_clips(collection(4), lambda i: {"path": pattern.format("ABCD"[i])}))
    page.locator(".row").first.click()
    page.mouse.move(0, 0)
    for part, count in (("#list", 4), (".card", 3)):
        assert len(set(legible(page.locator(f"{part} span.line > .name")))) == count
    margins = "marginNames.map((name) => shortened(map.viewport.context, name, 90))"
    assert len(set(page.evaluate(margins))) == 4


def test_a_suspects_suggestion_can_be_read_in_the_list_and_in_full_when_opened(show):
    given, better = (f"a person who is slowly {verb} across the yard" for verb in ("led", "run"))

    def judge(index):
        label = given if index % 2 == 0 else better
        return {"label": label, "predicted": label if index else better, "suspicion": 0.9**index}

    page = show(with_clips(collection(6), judge))
    choose(page, "Suspects")
    shown = legible(page.locator(".disputed .name"))
    assert ("led" in shown[0], "run" in shown[1]) == (True, True)
    page.locator(".row").first.click()
    page.mouse.move(0, 0)
    assert [text.replace(" ", "") for text in legible(page.locator(".dispute dd"))] == [
        label.replace(" ", "") for label in (better, given)
    ]
    assert "Suspicion1.00" in page.text_content(".details")


def test_a_phone_keeps_results_and_their_count_and_saving_in_sight(show):
    page = show(collection(), window=PHONE)
    page.fill("#filter", "clip2")
    assert page.text_content("#list-summary") == "5 of 24 clips"
    assert in_sight(page.locator("#list-summary"))
    assert in_sight(page.locator(".row").last)
    page.get_by_role("button", name="Select matches").click()
    page.fill("#filter", "")
    assert in_sight(page.get_by_text("5 clips selected"))
    assert in_sight(page.get_by_role("button", name="Save CSV"))


@pytest.mark.parametrize(
    ("tab_name", "close"), [("Duplicates", "Close the pair"), ("Clips", "Close")]
)
def test_closing_on_a_phone_returns_to_the_row_that_was_opened(show, tab_name, close):
    page = show(collection(duplicates=groups()), window=PHONE)
    choose(page, tab_name)
    row = page.locator("#row-7")
    row.scroll_into_view_if_needed()
    before = row.bounding_box()
    row.click()
    page.get_by_role("button", name=close, exact=True).click()
    settle(page)
    assert row.bounding_box() == pytest.approx(before, abs=1)


def test_a_swipe_on_the_map_scrolls_the_page_until_the_map_is_zoomed(show, browser):
    page = show(collection(), page=browser.new_page(viewport=PHONE, has_touch=True))
    touch = page.context.new_cdp_session(page)

    def swipe():
        page.evaluate("scrollTo(0, 0)")
        settle(page)
        for kind, y in [("Start", 500), *(("Move", y) for y in (470, 440, 410, 410)), ("End", 0)]:
            fingers = [{"x": 150, "y": y}] if y else []
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
        settle(page)
        return page.evaluate("scrollY")

    page.get_by_role("button", name="Zoom in").first.tap()
    assert swipe() == 0
    page.get_by_role("button", name="Show everything").first.click()
    assert swipe() > 40
    page.close()


def test_a_button_that_pauses_shows_what_it_would_do(show):
    page = show(collection(), motion="no-preference")
    for icon in ("#icon-pause", "#icon-play"):
        for button in ("#pause", "#pair-pause"):
            assert page.get_attribute(f"{button} use", "href") == icon
        page.click("#pause")
