"""Chromium, for tests of pages."""

import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.support import needs

# Keep the browser from calling home: tests talk to loopback only.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


# A script may catch what the policy stops, so no error need show.
REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (it) =>
    policyViolated(`${it.documentURI}: ${it.effectiveDirective} stopped ${it.blockedURI}`))"""


class Browser:
    """Notes each violation of the Content-Security-Policy, in whichever window."""

    def __init__(self, browser):
        self._browser, self.violations = browser, []

    def new_page(self, **options):
        context = self._browser.new_context(**options)
        context.expose_function("policyViolated", lambda line: self.violations.append(line))
        context.add_init_script(REPORT_VIOLATIONS)
        return context.new_page()


@contextmanager
def chromium(*flags):
    """A browser that fails its test if any page breaks its Content-Security-Policy."""
    path = needs.program("chromium", "chromium-browser", "google-chrome")
    # Playwright runs an event loop in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    try:
        with sync_playwright() as playwright:
            launched = playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])
            yield (browser := Browser(launched))
            launched.close()
        assert not browser.violations, browser.violations
    finally:
        os.environ.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # another thread's may have closed first


@pytest.fixture
def page():
    """A page that fails its test if any script on it throws or logs an error."""
    errors = []
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert errors == []
