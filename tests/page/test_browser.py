"""The page, driven in a browser. The `show` fixture watches for errors and requests."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from tests.page.samples import (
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

TILES = "[...map.tiles.values()].map(({ x, y, width, height }) => [x, y, width, height])"
PLAYING = "document.getAnimations().filter(({ playState }) => playState === 'running').length"


def tiles_apart(page):
    """How many thumbnails the map shows, none of which may overlap."""
    settle(page)
    tiles = page.evaluate(TILES)
    for (x, y, width, height), (other_x, other_y, _, _) in combinations(tiles, 2):
        assert abs(x - other_x) >= width or abs(y - other_y) >= height
    return len(tiles)


def test_hovering_plays_the_preview_a_frame_at_a_time(show):
    page = show(collection(), motion="no-preference")
    page.mouse.move(*on_map(page, 5))
    assert names(page, "#tooltip") == ["clip5.mp4"]
    assert names(page, ".row.hovered") == ["clip5.mp4"]
    frame_at = """(strip, time) => {
        const [playing] = strip.getAnimations();
        playing.currentTime = time;
        const [inner, outer] = [strip, strip.parentNode].map((n) => n.getBoundingClientRect());
        return playing.playState === "running" && (outer.x - inner.x) / outer.width;
    }"""
    strip = page.locator("#tooltip .strip")
    frames = [strip.evaluate(frame_at, time) for time in (150, 1150, 1250)]
    assert frames == pytest.approx([1, 11, 0], abs=0.01)
    page.get_by_role("button", name="Pause previews").click()
    assert page.locator("#tooltip").is_hidden()
    assert page.evaluate(PLAYING) == 0


def test_clicking_shows_the_nearest_clips_with_true_distances(show):
    whole = collection()
    page = show(whole)
    assert "Pick a clip" in page.inner_text("#neighbors")
    page.mouse.click(*on_map(page, 8))
    nearest = np.argsort(whole.distances[8])[1:11]
    assert names(page, ".card") == file_names(nearest)
    shown = [float(text) for text in page.locator(".card strong").all_text_contents()]
    assert shown == pytest.approx(whole.distances[8, nearest], rel=6e-4)
    assert "videos/water/clip8.mp4" in page.text_content(".details")
    assert "1:08.0–1:10.5" in page.text_content(".details")

    assert page.evaluate(PLAYING) == 0  # reduced motion, until asked
    page.get_by_role("button", name="Pause previews").click()
    assert page.evaluate(PLAYING) == 11
    page.locator(".card .open").first.click()
    assert names(page, "h2") == names(page, ".row.current") == file_names(nearest[:1])


def test_zoom_pan_and_layouts_move_the_map_and_thumbnails_never_overlap(show):
    page = show(collection(300))
    page.get_by_role("button", name="Thumbnails").click()
    a, b = np.array(on_map(page, 0)), np.array(on_map(page, 1))
    page.mouse.move(*a)
    page.mouse.wheel(0, -500)
    page.wait_for_function("() => map.viewport.camera.zoom > 1")
    assert on_map(page, 0) == pytest.approx(a, abs=2)
    assert on_map(page, 1) == pytest.approx(a + 2 * (b - a), abs=2)
    drag(page, (300, 300), (260, 320))
    assert on_map(page, 0) == pytest.approx(np.add(a, [-40, 20]), abs=2)

    page.get_by_role("button", name="Thumbnails").click()
    assert tiles_apart(page) > 5
    page.get_by_role("button", name="Show everything").click()
    assert 5 < tiles_apart(page) < 300
    choose(page, "t-SNE")
    assert on_map(page, 1)[0] < on_map(page, 0)[0]
    page.locator(".row").first.click()
    assert tiles_apart(page) > 11


def test_clips_at_one_point_each_get_a_thumbnail(show):
    page = show(collection(layouts={"LLE": np.zeros((24, 2))}))
    assert tiles_apart(page) == 24


def test_every_thumbnail_can_play_on_the_map(show):
    page = show(collection(3))
    page.get_by_role("button", name="Play every thumbnail").click()
    page.evaluate("window.pictures = new Set()")
    changes = "() => pictures.add(map.viewport.canvas.toDataURL()).size > 4"
    assert page.wait_for_function(changes, polling=100).json_value()


def test_the_heatmap_shows_each_pair_in_cluster_order(show):
    whole = collection()
    page = show(whole)
    choose(page, "Both")
    picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    xs, ys = np.linspace(on_heatmap(page, 2, 0), on_heatmap(page, 2, 23), 24).astype(int).T
    shades = picture[ys, xs].astype(int)
    by_distance = shades[np.argsort(whole.distances[whole.order[2], whole.order])]
    assert np.all(np.diff(by_distance) >= 0)
    assert by_distance[-1] > by_distance[0] + 150

    pair = whole.order[[10, 20]]
    page.mouse.move(*on_heatmap(page, 10, 20))
    assert names(page, "#tooltip") == file_names(pair)
    shown = float(page.text_content("#tooltip strong").lstrip("≈"))
    assert shown == pytest.approx(whole.distances[*pair], rel=0.004)
    before = np.subtract(on_heatmap(page, 1, 1), on_heatmap(page, 0, 0))
    page.mouse.click(*on_heatmap(page, 10, 20))
    assert names(page, "#neighbors")[:2] == file_names(pair)
    page.keyboard.press("+")
    assert np.subtract(on_heatmap(page, 1, 1), on_heatmap(page, 0, 0)) == pytest.approx(2 * before)

    page.keyboard.press("0")
    page.keyboard.down("Shift")
    drag(page, on_heatmap(page, 0, 8), on_heatmap(page, 1, 9))
    page.keyboard.up("Shift")
    assert saved_indices(page) == sorted(whole.order[[0, 1, 8, 9]])


def test_the_filter_narrows_the_map_and_its_matches_are_saved(show):
    page = show(collection())
    assert page.get_by_role("button", name="Save CSV").is_disabled()
    page.keyboard.press("/")
    page.keyboard.type("CLIP2 water")
    assert names(page, "#list") == file_names([2, 20, 23])
    assert tiles_apart(page) == 3
    page.get_by_role("button", name="Select matches").click()
    rows = saved_rows(page)
    assert len(rows) == 3
    assert rows[0] == {
        "clip": "videos/water/clip2.mp4",
        "path": "videos/water/clip2.mp4",
        "start": "62.0",
        "end": "64.5",
        "folder": "videos/water",
        "label": "even",
        "cluster": "3",
        "outlier_score": "14.0",
    }
    page.fill("#filter", "(.*")
    assert page.get_by_text("Nothing matches").is_visible()
    assert tiles_apart(page) == 0


def test_boxes_groups_and_outliers_select(show):
    page = show(collection())
    clear = page.get_by_role("button", name="Clear")
    fire = np.array([on_map(page, index) for index in range(0, 24, 3)])
    page.get_by_role("button", name="Select with a box").click()
    drag(page, fire.min(axis=0) - 3, fire.max(axis=0) + 3)
    assert saved_indices(page) == list(range(0, 24, 3))

    clear.click()
    assert page.locator(".chip .name").all_text_contents() == ["even", "odd"]
    choose(page, "Folder")
    page.locator(".chip", has_text="smoke").click()
    assert saved_indices(page) == list(range(1, 24, 3))

    choose(page, "Outliers")
    assert "by trace" in page.text_content("#list-summary")
    assert names(page, "#list")[:5] == file_names(np.argsort(-(np.arange(24) * 7 % 24))[:5])


def test_the_keyboard_alone_moves_opens_and_selects(show):
    page = show(collection(300))
    page.focus("#map canvas")
    visited = []
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        visited.append(int(names(page, "#tooltip")[0][4:-4]))
        page.keyboard.press("Space")
    assert on_map(page, visited[0])[0] < on_map(page, visited[1])[0]
    page.keyboard.press("Enter")
    assert names(page, "h2") == file_names(visited[1:])
    page.keyboard.press("Escape")
    assert "Pick a clip" in page.inner_text("#neighbors")

    page.focus("#list")
    for key in ("End", "ArrowUp", "Space", "Enter"):
        page.keyboard.press(key)
    assert names(page, "h2") == ["clip298.mp4"]
    assert saved_indices(page) == sorted([*visited, 298])


def test_names_and_labels_stay_text(show):
    texts = [
        "<img src=x onerror=alert(1)>",
        "<!--<script>",
        "=1+1",
        '@x, "y"; $z',
        "-two\nlines",
        "caf\udce9 海",
        "__proto__",
    ]
    ending = "</script></title><b>bold"
    whole = with_clips(
        collection(len(texts), title=ending, kernel=ending, notices=[ending]),
        lambda i: dict.fromkeys(("name", "path", "label"), texts[i]),
    )
    page = show(whole)
    shown = [*texts[:4], r"-two\nlines", r"caf\xe9 海", "__proto__"]
    assert names(page, "#list") == shown
    assert sorted(page.locator(".chip .name").all_text_contents()) == sorted(shown)
    assert page.text_content("h1") == page.text_content("#notices") == ending
    page.mouse.click(*on_map(page, 0))
    page.mouse.move(*on_map(page, 1))
    assert names(page, "h2") + names(page, "#tooltip") == texts[:2]
    assert page.locator("b, img[src=x]").count() == 0

    page.get_by_role("button", name="Select all").click()
    saved = [*texts[:2], *(f"'{text}" for text in texts[2:5]), *shown[5:]]
    rows = saved_rows(page)
    for column in ("clip", "path", "label"):
        assert [row[column] for row in rows] == saved


def test_one_clip(show):
    page = show(collection(1))
    assert "The only clip" in page.inner_text("#neighbors")
    assert tiles_apart(page) == 1
    choose(page, "Heatmap")
    page.mouse.move(*on_heatmap(page, 0, 0))
    assert names(page, "#tooltip") == ["clip0.mp4"]
    for option, message in [("Duplicates", "No duplicates"), ("Outliers", "Too few clips")]:
        choose(page, option)
        assert page.get_by_text(message).is_visible()


def test_feature_vectors_many_labels_and_infinite_distances(show):
    whole = with_clips(
        collection(60), lambda i: {"thumbnail": b"", "preview": b"", "label": f"kind {i}"}
    )
    whole.distances[0, 1:] = whole.distances[1:, 0] = np.inf
    page = show(whole)
    choose(page, "Label")
    markers = page.locator(".chip path").evaluate_all("all => all.map((path) => path.outerHTML)")
    assert len(set(markers)) == 43
    assert len(markers) == 60
    page.mouse.click(*on_map(page, 0))
    assert names(page, "h2") == ["clip0.mp4"]
    assert page.locator(".card strong").all_text_contents()[0] == "–"
    assert page.locator("img").count() == 0


def test_a_phone_in_the_dark(show, browser):
    size = {"width": 360, "height": 700}
    phone = browser.new_page(viewport=size, has_touch=True, color_scheme="dark")
    page = show(collection(), page=phone)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    red = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
    assert page.evaluate(red) < 50
    page.get_by_role("button", name="Light or dark").tap()
    assert page.evaluate(red) > 200

    page.touchscreen.tap(*on_map(page, 2))
    assert names(page, "h2") == ["clip2.mp4"]
    card = page.locator(".card").first.bounding_box()
    assert card["x"] + card["width"] <= 360
    assert card["y"] + card["height"] <= 700

    page.evaluate("scrollTo(0, 0)")
    middle = page.locator("#map").bounding_box()["y"] + 100
    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90)]:
        fingers = [{"x": 150 + side * reach, "y": middle} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    settle(page)
    assert page.evaluate("map.viewport.camera.zoom") == pytest.approx(3, rel=0.05)
    phone.close()
