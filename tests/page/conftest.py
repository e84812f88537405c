import os
import shutil

import pytest

from dynkern.render.page import write_page
from tests.page.samples import settle

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def unavailable(reason):
    """A user need not have a browser, but CI must not pass without one."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# Playwright keeps an event loop running, so it must stop before other rooms' tests start theirs.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        unavailable("The page's tests need chromium on PATH.")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        unavailable("The page's tests need playwright: pip install 'dynkern[test]'.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open a collection's page. Any console message, dialog or request then fails the test."""
    pages, faults = [], []

    def open_page(collection, **options):
        path = tmp_path / f"page{len(pages)}.html"
        write_page(path, collection)
        # Without glides and fades, everything is in place after one frame.
        usual = {"viewport": {"width": 1100, "height": 720}, "reduced_motion": "reduce"}
        page = browser.new_page(offline=True, **usual | options)
        pages.append(page)

        def note_request(request):
            if not request.url.startswith(("data:", "blob:", path.as_uri())):
                faults.append(request.url)

        page.on("request", note_request)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.goto(path.as_uri())
        settle(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
