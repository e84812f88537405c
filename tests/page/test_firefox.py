"""A smoke test of the page in a second engine."""

import shutil

from dynkern.render.page import write_page
from dynkern.render.passages import film_pairs
from tests.page import firefox
from tests.page.samples import clock_faces, collection, groups, unavailable

COLOURS = """[...document.querySelectorAll(".pane > canvas")].map((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
})"""


def test_the_page_works_in_firefox(tmp_path):
    program = shutil.which("firefox-esr") or unavailable("This test needs firefox-esr on PATH.")
    found, path = groups(), tmp_path / "page.html"
    write_page(path, collection(duplicates=found, passages=film_pairs(found, clock_faces, 10**6)))
    with firefox.started(program, tmp_path / "profile") as browser:
        browser.send("Navigate", url=path.as_uri())
        browser.evaluate("addEventListener('error', (error) => (document.title = error.message))")
        browser.click("#views label:last-child")
        browser.click("#row-2")
        assert browser.evaluate("document.querySelectorAll('.card').length") == 10
        assert min(browser.evaluate(COLOURS)) > 50

        browser.click("#lists label:nth-child(2)")
        browser.click("#row-4")
        assert browser.evaluate("document.querySelector('.side + .side img').offsetHeight") > 50
        browser.click("#select-listed")
        assert browser.send("GetTitle") == "videos · dynkern"
        browser.send("Refresh")
        count = browser.evaluate("document.querySelector('#selected-files p').textContent")
        assert count == "3 files · 10.0 MB"
