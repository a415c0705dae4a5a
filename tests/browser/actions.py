"""What a person does in the browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.server import PASSWORD


def passage_shown(page):
    return page.locator("#card").get_attribute("data-passage")


@contextmanager
def next_card(page):
    """Wait until what is done inside has brought another passage, or none."""
    before = passage_shown(page)
    yield
    expect(page.locator(f'#card[data-passage="{before}"]')).to_have_count(0)


def press(page, key):
    with next_card(page):
        page.keyboard.press(key)


def choose_by_typing(page, name):
    page.keyboard.type(name[0])
    page.keyboard.insert_text(name[1:])
    press(page, "Enter")


def create_admin(page, server):
    page.goto(server.setup_link())
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password, again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def create_project(page, kind, labels, name="Our corpus"):
    page.goto("/")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label(kind).check()
    page.get_by_label("Labels", exact=True).fill("\n".join(labels))
    page.get_by_role("button", name="Create project").click()


def upload_and_start(page, path):
    page.locator("#files").set_input_files(path)
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Start labelling").click()
    page.locator("#choices .choice").first.wait_for()


def signed_in_to(server, page):
    """Create the admin without the browser, and share their session with it."""
    server.create_admin()
    name = "handful_session"
    cookie = {"name": name, "value": server.http.cookies[name], "url": server.url}
    page.context.add_cookies([cookie])
    return page
