"""Small made-up collections, and a way to drive their pages."""

import csv
import io
import os
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dynkern.render.page import Page, PageClip
from dynkern.video.clip import PREVIEW_FRAMES

FOLDERS = ("fire", "smoke", "water")


def unavailable(reason):
    """A user need not have a browser, but CI must not pass without one."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def jpeg(picture):
    return cv2.imencode(".jpg", picture.astype(np.uint8))[1].tobytes()


# Every frame of the preview is a grey of its own.
THUMBNAIL = jpeg(np.full((24, 32), 128))
PREVIEW = jpeg(np.repeat(np.linspace(0, 255, PREVIEW_FRAMES), 32) * np.ones((24, 1)))


def collection(count=24, **changes):
    """Three well-parted clusters, dealt in turn, so that clip order is not heatmap order."""
    rng = np.random.default_rng(0)
    clusters = np.arange(count) % 3
    points = np.array([[0, 0], [10, 1], [4, 9]])[clusters] + rng.normal(size=(count, 2))
    clips = [
        PageClip(
            name=f"videos/{FOLDERS[cluster]}/clip{index}.mp4",
            path=f"videos/{FOLDERS[cluster]}/clip{index}.mp4",
            start=60.0 + index,
            end=62.5 + index,
            folder=f"videos/{FOLDERS[cluster]}",
            label="odd" if index % 2 else "even",
            cluster=cluster,
            outlier_score=float(index * 7 % count),
            thumbnail=THUMBNAIL,
            preview=PREVIEW,
        )
        for index, cluster in enumerate(clusters)
    ]
    whole = Page(
        title="videos",
        kernel="trace",
        clips=clips,
        distances=cdist(points, points),
        order=np.argsort(clusters, kind="stable"),
        layouts={"LLE": points, "t-SNE": -points},
        duplicates=[[6, 0, 3], [1, 4]] if count > 6 else [],
        notices=[],
    )
    return replace(whole, **changes)


def with_clips(whole, changes):
    """The collection with `changes(index)` made to each clip."""
    return replace(whole, clips=[replace(c, **changes(i)) for i, c in enumerate(whole.clips)])


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def choose(page, option):
    page.locator(".choice label", has_text=option).click()
    settle(page)


def on_map(page, index):
    """Where a clip is drawn, in the window."""
    settle(page)
    find = "i => { const { x, y } = map.centerOf(clips[i]); return map.viewport.inWindow(x, y) }"
    return page.evaluate(find, index)


def on_heatmap(page, row, column):
    settle(page)
    grid = "({ x, y, cell } = heatmap.grid()) => [...heatmap.viewport.inWindow(x, y), cell]"
    x, y, cell = page.evaluate(f"({grid})()")
    return x + (column + 0.5) * cell, y + (row + 0.5) * cell


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def names(page, within):
    """The file names shown in a part of the page."""
    return page.locator(f"{within} span.line > .name").all_text_contents()


def saved_rows(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_bytes().decode(), "")))
