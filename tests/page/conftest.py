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


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all tests, since opening a tab costs more than most of them."""
    return browser.new_page(offline=True, viewport={"width": 1100, "height": 720})


@pytest.fixture
def show(tab, tmp_path):
    """Open a collection's page. Any console message, dialog or request then fails the test."""
    path, faults, listeners = tmp_path / "page.html", [], []

    def note(fault):
        faults.append(str(fault))

    def note_request(request):
        if not request.url.startswith(("data:", "blob:", path.as_uri())):
            note(request.url)

    # With motion reduced there are no glides or fades: all is in place after one frame.
    def open_page(collection, page=tab, motion="reduce"):
        write_page(path, collection)
        page.emulate_media(reduced_motion=motion)
        page.mouse.move(0, 0)
        listeners.extend((page, event, note) for event in ("console", "pageerror", "dialog"))
        listeners.append((page, "request", note_request))
        for _, event, listener in listeners:
            page.on(event, listener)
        page.goto(path.as_uri())
        settle(page)
        return page

    yield open_page
    for page, event, listener in listeners:
        page.remove_listener(event, listener)
    assert faults == []
