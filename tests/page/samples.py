"""Small made-up collections, and a way to drive their pages."""

import codecs
import csv
import io
import json
import os
import re
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dynkern.copies.choose.members import Copy, Group, Member
from dynkern.copies.stretch import Stretch
from dynkern.render.page_content import Page, PageClip
from dynkern.video.clip import PREVIEW_FRAMES

FOLDERS = ("fire", "smoke", "water")
PHONE = {"width": 390, "height": 844}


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
            source=index,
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
        duplicates=[],
        passages={},
        notices=[],
    )
    return replace(whole, **changes)


def member(index, relation, *shared, hold="", **more):
    """The file of clip `index` as a duplicate, 20 seconds long."""
    copy = Copy(
        source=index,
        name=f"videos/{FOLDERS[index % 3]}/clip{index}.mp4",
        path=f"/home/private/clip{index}.mp4",
        start=0.0,
        end=20.0,
        whole=True,
        ends_known=True,
        width=640,
        height=480,
        rate=25.0,
        facts=None,
        disk=SimpleNamespace(size=1_000_000 * (index + 1), names=1),
        digest=None,
        track=None,
    )
    made = Member(
        copy,
        relation,
        note="highest resolution" if relation == "best" else "smaller",
        own_seconds=8.0 if relation == "overlap" else 0.0,
        distance=0.0 if relation == "best" else round(0.0123 + index / 100, 4),
        stretches=tuple(Stretch(*times, match=0.9, moving=1.0) for times in shared),
        why_it_stays=hold,
        own=("picture",) if relation == "overlap" else (),
    )
    return replace(made, **more)


def groups():
    whole, half = (0, 20, 0, 20), (0, 20, 5, 15)
    mixed = member(9, "overlap", (0, 4, 10, 14), (12, 20, 1, 9))
    return [
        Group(member(6, "best"), [member(0, "same", whole), member(3, "part", half), mixed]),
        Group(
            member(1, "best"),
            [
                member(4, "same", whole),
                member(7, "same", whole, hold="is ahead of its best: colour."),
            ],
        ),
    ]


def clock_faces(file, times, side):
    """Pictures whose grey level tells their time."""
    return [np.full((side * 3 // 4, side, 3), 10 * time, np.uint8) for time in times]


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


def file_names(indices):
    return [f"clip{index}.mp4" for index in indices]


def saved_file(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def saved_rows(page, button="Save CSV"):
    content = saved_file(page, button)
    assert content.startswith(codecs.BOM_UTF8)  # or Excel garbles the names
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), "")))


def saved_indices(page):
    return [round(float(row["start"]) - 60) for row in saved_rows(page)]


def data_of(path):
    text = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])
