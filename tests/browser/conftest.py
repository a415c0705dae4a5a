"""A real Chromium. Any error in a page's script, or breach of its policy, fails."""

import os
import shutil

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.server import Server
from tests.shared_files import skip_without

PATIENCE_MS = 90_000
FLAGS = ["--disable-background-networking", "--disable-component-update"]


def wait_for_scripts(page):
    """A page shows before its scripts have run, and a test is quick enough to act."""
    page.add_init_script(
        "addEventListener('load', () => (document.documentElement.dataset.loaded = ''))"
    )
    # Before each action and assertion, Playwright waits for this to go.
    page.add_locator_handler(page.locator("html:not([data-loaded])"), lambda: None)


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    found = os.environ.get("HANDFUL_BROWSER") or next(
        filter(None, map(shutil.which, names)), None
    )
    if not found:
        skip_without("Chromium (put it on PATH, or name it in HANDFUL_BROWSER)")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django takes for async.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=found, args=FLAGS)


@pytest.fixture
def new_page(browser):
    """Open a page as another person would: `new_page(address, **context options)`."""
    contexts, errors = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(address, **options):
        contexts.append(context := browser.new_context(base_url=address, **options))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        wait_for_scripts(page)
        page.on("pageerror", errors.append)
        page.on("console", note_breach)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page_of(new_page, live_server, transactional_db):
    """`page_of(user)`: signed in to a server on the test's database, with no worker."""

    def sign_in(user, **options):
        client = Client()
        client.force_login(user)
        page = new_page(live_server.url, **options)
        name = settings.SESSION_COOKIE_NAME
        cookie = {"name": name, "value": client.cookies[name].value}
        page.context.add_cookies([cookie | {"url": live_server.url}])
        return page

    return sign_in


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data") as running:
        yield running
