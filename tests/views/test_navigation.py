import re

import pytest

from annotator.models import Role
from tests.factories import make_project, make_user


@pytest.fixture
def lead(db, client):
    client.force_login(user := make_user())
    return user


def links_in(page, name):
    """The titles in one of a page's bars, with a star on the current one."""
    bar = re.search(f'<nav [^>]*aria-label="{name}">(.*?)</nav>', page.text, re.S)
    found = re.findall("<a ([^>]*)>(.*?)</a>", bar[1] if bar else "")
    return " ".join(title + "*" * ("aria-current" in rest) for rest, title in found)


@pytest.mark.parametrize(
    ("role", "tabs"),
    [
        (Role.ANNOTATOR, "Dashboard Label History*"),
        (Role.REVIEWER, "Dashboard Label History* Items Team"),
        (Role.LEAD, "Dashboard Label History* Data Model Settings"),
    ],
)
def test_each_role_has_tabs_for_only_what_it_may_open(client, lead, role, tabs):
    project = make_project(lead=lead)
    project.memberships.update(role=role)

    page = client.get(f"/projects/{project.pk}/history/")

    assert links_in(page, "Project") == tabs
    assert not links_in(page, "Pages of this tab")


@pytest.mark.parametrize(
    ("address", "tab", "pages"),
    [
        ("items/", "Data*", "Items* Import Export"),
        ("export/anonymise/", "Data*", "Items Import Export*"),
        ("model/", "Model*", "Models* Method Augmentation Compare Pretrain"),
        ("team/", "Settings*", "General Labels Team*"),
    ],
)
def test_the_open_tab_lists_its_pages(client, lead, address, tab, pages):
    page = client.get(f"/projects/{make_project(lead=lead).pk}/{address}")

    assert tab in links_in(page, "Project")
    assert links_in(page, "Pages of this tab") == pages


@pytest.mark.parametrize(
    ("role", "segments"),
    [
        (Role.REVIEWER, "People Agreement*"),
        (Role.LEAD, "People Agreement* Sharing the work"),
    ],
)
def test_a_page_offers_the_segments_that_a_role_may_open(client, role, segments, db):
    project = make_project(lead=make_user())
    client.force_login(make_user(project, role))

    page = client.get(f"/projects/{project.pk}/team/agreement/")

    assert links_in(page, "Team") == segments


def test_a_span_project_has_a_page_of_settings_more(client, lead):
    project = make_project(task="spans", lead=lead)

    page = client.get(f"/projects/{project.pk}/spans/")

    assert links_in(page, "Pages of this tab") == "General Labels Spans* Team"
