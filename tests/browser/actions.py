"""What a person does on the labelling page."""

from contextlib import contextmanager

from playwright.sync_api import expect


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
