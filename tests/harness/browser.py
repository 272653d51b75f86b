"""Headless Chromium, for the HTML report."""

import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from harness.tools import require

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def browser():
    require(find_spec("playwright"), "Playwright")
    chromium = require(shutil.which("chromium"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@contextmanager
def tab(browser, path, **options):
    """Gives a function that opens a page. The page may log nothing, and fetch nothing but itself."""
    with browser.new_context(viewport={"width": 1200, "height": 900}, **options) as context:
        page, noise = context.new_page(), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda found: noise.append(found))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or noise.append(request.url))

        def show(html, address=""):
            path.write_bytes(html.encode("ascii"))
            page.goto("about:blank")  # or a new address would not load the file again
            page.goto(path.as_uri() + address)
            return page

        yield show
        assert not noise


@pytest.fixture
def show(browser, tmp_path):
    with tab(browser, tmp_path / "report.html") as function:
        yield function


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def style(page, selector, name):
    return page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")
