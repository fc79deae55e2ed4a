"""Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
MISSING = "Chromium is not on PATH; on Debian, install the package chromium"

_LOCAL_NAMES = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def chromium():
    """Every name that ends in .test leads to this machine, and no other name leads anywhere."""
    if not CHROMIUM:
        raise RuntimeError(MISSING)
    flags = ["--no-proxy-server", f"--host-resolver-rules={_LOCAL_NAMES}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def settled(page):
    """Wait until the view that the address names has been drawn."""
    page.locator("main[aria-busy=false] h1").wait_for(state="attached")
    return page
