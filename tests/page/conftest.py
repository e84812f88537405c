import shutil

import pytest

from dynkern.render.page import write_page
from tests.page.samples import settle, unavailable

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WINDOW = {"width": 1100, "height": 720}


# Playwright keeps an event loop running, so it must stop before other rooms' tests start theirs.
@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        unavailable("The page's tests need chromium on PATH.")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        unavailable("The page's tests need playwright: pip install 'dynkern[test]'.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@pytest.fixture(scope="package")
def tab(browser):
    """One tab for all tests, since opening a tab costs more than most of them."""
    return browser.new_page(offline=True, viewport=WINDOW)


@pytest.fixture
def visit(tab):
    """Open an HTML file. Any console message, dialog or request then fails the test."""
    faults, listeners = [], []

    def note(fault):
        faults.append(str(fault))

    # With motion reduced there are no glides or fades: all is in place after one frame.
    def open_file(path, page=tab, motion="reduce", window=None):
        def note_request(request):
            if not request.url.startswith(("data:", "blob:", path.as_uri())):
                note(request.url)

        page.emulate_media(reduced_motion=motion)
        if window or page is tab:
            page.set_viewport_size(window or WINDOW)
        page.mouse.move(0, 0)
        stop_listening()
        listeners.extend((page, event, note) for event in ("console", "pageerror", "dialog"))
        listeners.append((page, "request", note_request))
        for _, event, listener in listeners:
            page.on(event, listener)
        page.goto(path.as_uri())
        settle(page)
        return page

    def stop_listening():
        while listeners:
            page, event, listener = listeners.pop()
            page.remove_listener(event, listener)

    yield open_file
    stop_listening()
    assert faults == []


@pytest.fixture
def show(visit, tmp_path):
    """Write a made-up page, and open it."""

    def open_page(content, **options):
        write_page(tmp_path / "page.html", content)
        return visit(tmp_path / "page.html", **options)

    return open_page
