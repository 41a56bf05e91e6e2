import pytest
from playwright.sync_api import Error, expect

from tests import harness

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser(missing):
    launching = harness.chromium()
    try:
        launched = launching.__enter__()
    except Error as error:
        missing(f"No Chromium on PATH, and none of Playwright's: {error}")
    yield launched
    launching.__exit__(None, None, None)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with harness.server(tmp_path_factory.mktemp("home")) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. No page may throw, or ask anything of another machine."""
    contexts, faults = [], []

    def open_address(address, width=1280, height=720, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("http://127.", "blob:", "data:")) or faults.append(r.url))
        page.goto(address)
        harness.settle(page)
        return page

    yield open_address
    for context in contexts:
        context.close()
    assert not faults
