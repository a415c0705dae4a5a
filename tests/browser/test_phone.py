"""Pages on a narrow screen."""

import pytest
from playwright.sync_api import expect

from annotator.models import Role
from tests.factories import answer, make_project, make_user

WIDTH = 380
TEXT = "The courier left my parcel out in the rain"
LABEL = "delivery/left_outside_without_notice"


@pytest.mark.parametrize("address", ["history/", "items/"])
def test_a_list_keeps_its_texts_and_labels_readable(page_of, address):
    project = make_project([TEXT], labels=[LABEL])
    lead = make_user(project, Role.LEAD)
    answer(project.passages.get(), lead, LABEL)
    page = page_of(lead, viewport={"width": WIDTH, "height": 800})

    page.goto(f"/projects/{project.pk}/{address}")

    for words in (page.get_by_text(TEXT), page.locator("td .chip")):
        expect(words).to_be_in_viewport(ratio=0.99)
        assert words.bounding_box()["width"] > WIDTH / 2
    expect(page.get_by_role("link", name="Settings")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".crumb")).to_be_in_viewport()
