import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.blank import blank
from tests.installed import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(blank(tmp_path_factory.mktemp("browser"))) as server:
        yield server


@pytest.fixture(scope="module")
def window(server):
    """A signed-in browser, drawing WebGL in software."""
    flags = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        window = browser.new_context(
            base_url=server.url,
            viewport={"width": 1280, "height": 800},
            locale="en-GB",
            reduced_motion="reduce",
        )
        window.set_default_timeout(60_000)
        with window.new_page() as first:
            first.goto(server.link)
        yield window


@pytest.fixture
def page(window, server):
    """A tab. The test fails if a script crashes in it, or if it contacts any other host."""
    crashes, addresses = [], []
    with window.new_page() as page:
        page.on("pageerror", lambda error: crashes.append(error.stack))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
    assert not crashes
    assert not [url for url in addresses if not url.startswith((server.url, "blob:", "data:"))]
