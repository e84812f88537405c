"""Size and smoothness of the explorer's largest pages.

    python scripts/bench_page.py VIDEOS/

The pictures come from the folder's videos, repeated, and the distances are made up. Needs
Playwright and chromium. Times are the CPU time of the page's main thread.
"""

import argparse
import shutil
import tempfile
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright
from scipy.spatial.distance import cdist

from dynkern.basics.errors import InputError
from dynkern.render.page import MAX_CLIPS, MAX_PREVIEWS, write_page
from dynkern.render.page_content import Page, PageClip
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source

SMALL = 200
FRAMES = 60
# Zooms in and back out, one step a frame, so that every frame is laid out and drawn afresh.
ZOOM = """async ([name, frames]) => {
    const { viewport } = { map, heatmap }[name];
    for (let frame = 0; frame < frames; frame++) {
        viewport.zoomBy(frame < frames / 2 ? 1.07 : 1 / 1.07, { x: 500, y: 250 });
        await new Promise(requestAnimationFrame);
    }
}"""


def read_pictures(folder: Path) -> list[tuple[bytes, bytes]]:
    pictures = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file())[:40]:
        with suppress(InputError):
            clips = Reading(Source.at(str(path)), FitSettings()).clips()
            pictures += [(clip.thumbnail, clip.preview) for clip in clips]
    return pictures


def made_up(count: int, pictures: list[tuple[bytes, bytes]]) -> Page:
    rng = np.random.default_rng(0)
    clusters = np.arange(count) % 12
    points = 5 * rng.normal(size=(12, 4))[clusters] + rng.normal(size=(count, 4))
    clips = []
    for index, (thumbnail, strip) in zip(range(count), cycle(pictures)):
        folder = f"videos/camera{clusters[index]}"
        path, score = f"{folder}/{index:05}.mp4", rng.random()
        preview = strip if count <= MAX_PREVIEWS else b""
        # Bytes past a picture's end are ignored, but stop the browser from sharing one decoding.
        own = [picture and picture + index.to_bytes(2) for picture in (thumbnail, preview)]
        clips.append(PageClip(path, path, index, 0, 5, None, clusters[index], score, *own))
    layouts = {"LLE": points[:, :2], "t-SNE": points[:, 2:]}
    order = np.argsort(clusters, kind="stable")
    return Page("made up", "none", clips, cdist(points, points), order, layouts, [], {}, [])


def measure(browser: Browser, path: Path) -> np.ndarray:
    """Milliseconds to open the page, to draw the map, to open the heatmap and to draw it."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def clock() -> float:
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(1000 * metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    page.goto(path.as_uri())
    times = [0, clock()]
    page.evaluate(ZOOM, ["map", FRAMES])
    times.append(clock())
    page.evaluate("update({ view: 'Heatmap' })")
    times.append(clock())
    page.evaluate(ZOOM, ["heatmap", FRAMES])
    times.append(clock())
    page.close()
    return np.diff(times) / [1, FRAMES, 1, FRAMES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    pictures = read_pictures(parser.parse_args().videos)
    print(f"clips, MB; then ms (and against {SMALL} clips): open, map frame, heatmap, its frame")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path, times = Path(scratch, "page.html"), {}
        for count in (SMALL, MAX_PREVIEWS, MAX_CLIPS):
            write_page(path, made_up(count, pictures))
            times[count] = measure(browser, path)
            pairs = zip(times[count], times[count] / times[SMALL], strict=True)
            cells = (f"{time:7.1f} ({ratio:4.1f}×)" for time, ratio in pairs)
            print(f"{count:5} {path.stat().st_size / 1e6:5.1f}", *cells)


if __name__ == "__main__":
    main()
