"""The heatmap's numbers, names and marks."""

import cv2
import numpy as np
import pytest

from tests.page.samples import choose, collection, on_heatmap, settle

# Draws the heatmap once more, and gives what it wrote: across, and turned upright.
WRITTEN = """() => {
    const { context } = heatmap.viewport, written = [[], []];
    context.fillText = (text) => written[context.getTransform().b ? 1 : 0].push(text);
    heatmap.viewport.draw(0);
    delete context.fillText;
    return written;
}"""


def test_every_number_is_within_the_documented_error(show):
    whole = collection(60)
    whole.distances[:] = 1e-3 * whole.distances**6
    page = show(whole)
    shown = page.evaluate("clips.map((a) => clips.map((b) => formatDistance(a, b)))")
    assert sum(text.startswith("≈") for row in shown for text in row) > 2000
    numbers = np.array([[float(t.lstrip("≈").replace(",", "")) for t in row] for row in shown])
    assert numbers == pytest.approx(whole.distances, rel=0.004, abs=0)


@pytest.mark.parametrize(("width", "height"), [(390, 844), (1280, 720), (1366, 768)])
def test_rows_and_columns_are_named_in_any_window(show, width, height):
    page = show(collection(90), window={"width": width, "height": height})
    choose(page, "Both")
    assert page.evaluate(WRITTEN) == [["Cluster 1", "Cluster 2", "Cluster 3"]] * 2
    page.evaluate("heatmap.viewport.moveTo({ u: 0.2, v: 0.2, zoom: 9 })")
    for written in page.evaluate(WRITTEN):
        assert {"clip51", "clip54"} <= set(written)


def test_the_clicked_cell_stays_marked(show):
    page = show(collection())
    choose(page, "Heatmap")
    x, y = on_heatmap(page, 4, 17)
    page.mouse.click(x, y)
    page.mouse.move(0, 0)
    settle(page)
    picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    marked = (picture == (0x45, 0x7A, 0xFF)).all(axis=2).astype(np.uint8)
    thick = cv2.erode(marked, np.ones((2, 2)))  # the lines along its row and column are thin
    assert np.argwhere(thick).mean(axis=0) == pytest.approx([y, x], abs=2)
