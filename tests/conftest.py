import itertools
import os
import shutil

import pytest
from django.db import connection
from hypothesis import settings

from kb.records import Record
from kb.writing import Author, store
from tests.accounts_fixtures import add_user, client_of  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "postgresql: needs DATABASE_URL to name a PostgreSQL server")
    config.addinivalue_line("markers", "sqlite: needs DATABASE_URL to be unset")


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgresql") and connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL: set DATABASE_URL")
    if item.get_closest_marker("sqlite") and connection.vendor != "sqlite":
        pytest.skip("needs SQLite: unset DATABASE_URL")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With KB_TEST_NO_SKIPS=1 a skip fails."""
    report = yield
    if report.skipped and os.environ.get("KB_TEST_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"KB_TEST_NO_SKIPS=1 forbids this skip: {report.longrepr}"
    return report


@pytest.fixture
def add_bug(db):
    """Stores a bug from a plain record's fields, as an import would."""
    numbers = itertools.count(1)

    def add(**fields):
        record = Record(**{"id": f"BUG-{next(numbers)}", "title": "Something fails"} | fields)
        return store([record], Author("import"))[0].bug

    return add


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser, live_server, transactional_db):
    """Opens a tab on the live server, with Playwright's context options. Script and CSP errors fail the test."""
    contexts, problems = [], []

    def open_(**options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def sign_in(client, live_server):
    """Gives a browser tab a user's session."""

    def sign_in_(page, user):
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        cookies = [
            {"name": name, "value": each.value, "url": live_server.url}
            for name, each in client.cookies.items()
        ]
        page.context.add_cookies(cookies)

    return sign_in_


@pytest.fixture
def assert_accessible():
    """Checks the open page with axe, wide and light, then dark at a phone's width, where it must also fit."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        page.wait_for_load_state()
        for scheme, width in (("dark", 390), ("light", 1280)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            options = {"resultTypes": ["violations"], "preload": False}
            serious = [
                (violation["id"], [node["html"] for node in violation["nodes"]])
                for violation in Axe().run(page, options=options).response["violations"]
                if violation["impact"] in ("serious", "critical")
            ]
            assert not serious, f"{scheme}, {width} px"
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    return check
