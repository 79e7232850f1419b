"""Chromium, and a daemon for it to show."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.daemon.rig import running

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Without windows or an emulated GPU, which would double the cost of each page."""
    if not (chromium := shutil.which("chromium-headless-shell")):
        pytest.skip("chromium-headless-shell is not installed")
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=[*offline, "--disable-gpu"])


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig


@pytest.fixture
def visit(browser, rig):
    """Opens a page in a browser of its own.

    Fails a test in which a script throws, the policy blocks something, or a request leaves the daemon.
    """
    pages, faults = [], []

    def visit(path="", **options):
        page = browser.new_page(viewport={"width": 1024, "height": 600}, **options)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(rig.url) or faults.append(request.url))
        page.goto(rig.url + path)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit):
    return visit()
