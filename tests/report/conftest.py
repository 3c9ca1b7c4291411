import shutil

import pytest
from playwright.sync_api import sync_playwright

# The page's policy would block a request before Playwright saw it, but says so in the console.
_LOCAL = ("file:", "data:", "blob:")


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "Install chromium, as `make test` does."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser):
    """Opens a site's report offline. The test fails on any request, error, warning or dialog."""
    # Far from every test site, so that a time in the reader's own zone would show.
    context = browser.new_context(offline=True, timezone_id="Pacific/Honolulu")
    faults = []
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda failure: faults.append(failure.error.stack))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda asked: asked.url.startswith(_LOCAL) or faults.append(asked.url))

    def open_report(site, width=1280, now=None):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        if now:
            page.clock.set_fixed_time(now)
        page.goto(site.report.as_uri())
        return page

    yield open_report
    context.close()
    assert not faults
