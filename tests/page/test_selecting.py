"""The filter, the legend, the selection and the keyboard."""

import numpy as np
import pytest

from tests.page.samples import (
    PHONE,
    choose,
    collection,
    drag,
    file_names,
    names,
    on_heatmap,
    on_map,
    saved_indices,
    saved_rows,
    settle,
    with_clips,
)


def test_the_filter_seeks_what_is_shown_in_any_case(show):
    files = ["Straße.mp4", "ΟΔΟΣΤΡΩΜΑ.mp4", "I\u0307zmir.mp4", "cafe\u0301.mp4", "МОРЕ.mp4"]
    page = show(with_clips(collection(5), lambda i: {"path": f"home/holiday/{files[i]}"}))
    for query, found in {
        "holiday": [],  # the folder that holds them all
        "holiday/stra": [0],
        "STRASSE": [0],
        "οδος": [1],
        "izmir": [2],
        "CAFÉ": [3],
        "море": [4],
        "odd": [1, 3],  # a label
        "1:04.0-1:06": [4],
        "6": [],  # a lone digit is not a time
    }.items():
        page.fill("#filter", query)
        assert names(page, "#list") == [files[index] for index in found], query


def test_nothing_that_the_filter_hides_is_counted_selected_or_opened(show):
    page = show(collection())
    choose(page, "Folder")
    choose(page, "Both")
    page.mouse.click(*on_map(page, 0))  # the cursors rest on a clip that is then hidden
    page.keyboard.press("Escape")
    page.fill("#filter", "clip2")
    assert page.locator(".chip").all_text_contents() == ["fire1", "smoke1", "water3"]
    for pane in ("#map", "#heatmap"):
        page.focus(f"{pane} canvas")
        page.keyboard.press("Enter")
        page.keyboard.press("Space")
    page.mouse.click(*on_heatmap(page, 0, 1))
    assert "Pick a clip" in page.inner_text("#neighbors")
    assert page.inner_text("#selected-clips p") == "None selected"
    page.keyboard.press("ArrowDown")
    assert names(page, "#tooltip") == ["clip21.mp4"]

    page.locator(".chip", has_text="water").click()
    assert saved_indices(page) == [2, 20, 23]
    page.locator(".row").first.click()  # its nearest clips stay hidden too
    settle(page)
    assert page.evaluate("map.tiles.size") == 5
    box = page.locator("#map").bounding_box()
    page.keyboard.down("Shift")
    drag(page, (box["x"] + box["width"] - 2, box["y"] + 2), (0, box["y"] + box["height"]))
    page.keyboard.up("Shift")
    assert saved_indices(page) == [2, 20, 21, 22, 23]
    page.fill("#filter", "water")
    assert "2 hidden by the filter" in page.inner_text("#selected-clips")


def test_shift_click_takes_a_range_only_after_a_click_and_a_reload_keeps_it(show):
    page = show(collection())
    page.locator("#row-3").click(modifiers=["Shift"])
    assert saved_indices(page) == [3]
    page.locator("#row-5").click(modifiers=["Shift"])
    page.reload()
    assert saved_indices(page) == [3, 4, 5]
    whole = collection()
    whole.clips.reverse()  # the page is written again, in another order
    assert saved_indices(show(whole)) == [5, 4, 3]


def test_the_legend_can_show_every_group_and_costs_one_tab(show):
    page = show(with_clips(collection(60), lambda i: {"label": f"kind {i}"}))
    choose(page, "Label")
    page.get_by_role("button", name="Show all 60").click()
    frame, last = (page.locator(part).last.bounding_box() for part in ("#legend", ".chip"))
    assert page.locator(".chip").count() == 60
    assert last["y"] + last["height"] <= frame["y"] + frame["height"]

    page.focus("#filter")
    stops = []
    while not stops or stops[-1] != "neighbors":
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.closest('main [id], header').id"))
    assert stops.index("list") < 4
    assert stops.index("map") < 9
    assert len(stops) < 13
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    assert "Pick a clip" in page.inner_text("#neighbors")
    assert file_names(saved_indices(page)) == names(page, ".card")[1:2]


@pytest.mark.parametrize(
    "name",
    ["a_very_" * 12 + "long.mp4", "京都の桜と夜の川" * 5 + "第三.mp4", "غروب الشمس " * 9 + "٣.mp4"],
)
def test_a_phone_shows_the_open_clip_and_its_neighbours_by_their_whole_names(show, name):
    page = show(with_clips(collection(3), lambda i: {"path": f"{i}{name}"}), window=PHONE)
    page.locator(".row").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    whole = "n => n.scrollWidth <= n.clientWidth && n.scrollHeight <= n.clientHeight + 1"
    for shown in (page.locator(".details .path"), page.locator(".card span.line > .name").first):
        assert name in shown.inner_text()
        assert shown.is_visible()
        assert shown.evaluate(whole)


def test_suspect_labels_come_most_suspect_first(show):
    assert show(collection()).get_by_text("Suspects").count() == 0

    def judge(index):
        wrong = {7: "even", 12: "odd"}
        label = "odd" if index % 2 else "even"
        return {"predicted": wrong.get(index, label), "suspicion": (index in wrong) + index / 100}

    page = show(with_clips(collection(), judge))
    choose(page, "Suspects")
    assert names(page, "#list")[:3] == file_names([12, 7, 23])
    assert page.locator(".disputed").all_text_contents() == ["1.12even→odd", "1.07odd→even"]
    page.get_by_role("button", name="Select 2 in doubt").click()
    rows = saved_rows(page)
    assert [(row["label"], row["predicted"]) for row in rows] == [("odd", "even"), ("even", "odd")]
    assert np.array([row["suspicion"] for row in rows], float) == pytest.approx([1.07, 1.12])
