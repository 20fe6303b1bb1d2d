import os

import pytest
from playwright.sync_api import expect

from benchmarks import browser_driver

expect.set_options(timeout=60_000)  # A page may have to compile kernels first.


@pytest.fixture(scope="session")
def browser():
    if browser_driver.CHROMIUM is None:
        message = "The browser tests need Chromium on PATH."
        pytest.fail(message) if os.environ.get("CI") == "true" else pytest.skip(message)
    with browser_driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with browser_driver.serve() as server:
        yield server


@pytest.fixture
def visitor(browser, server):
    """A fresh browser. The test also fails on an error in the server or the page, or a request elsewhere."""
    logged = len(server.log.read_text())
    visitor = browser_driver.Visitor(browser, server.url)
    yield visitor
    visitor.page.close()
    assert "Traceback" not in server.log.read_text()[logged:]
    assert visitor.errors == []
    assert visitor.outside_requests == []
