import os

import pytest

from tests.browser import CHROMIUM, MISSING, chromium


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other test could start an event loop."""
    if not CHROMIUM and "CI" not in os.environ:
        pytest.skip(MISSING)
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A new tab. An uncaught error in it fails the test."""
    errors = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
