import json

from playwright.sync_api import expect

from annotator.models import Role
from annotator.services.comments import add_comment
from annotator.services.finals import final_marks
from annotator.services.invitations import invite
from tests.browser.actions import choose_by_typing
from tests.factories import PASSWORD, answer, make_project, make_user, marks
from tests.queueing import passages_of, want

# Each text, what the two annotators say, and what is right.
WORK = {
    "I want my money back": ("refund", "refund", "refund"),
    "Where is my parcel?": ("delivery", "delivery", "delivery"),
    "It never came, so pay me back": ("refund", "delivery", "refund"),
    "The courier left it in the rain": ("refund", "delivery", "delivery"),
    "The lid is cracked": ("refund", "delivery", "damage"),
    "It arrived in pieces": ("delivery", "delivery", "damage"),
}
FLAGGED = "It arrived in pieces"


def tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_text(name, exact=True).click()


def invite_by_link(lead, page, name):
    lead.get_by_label("Who is it for?").fill(name)
    lead.get_by_role("button", name="Create link").click()
    expect(lead.get_by_role("cell", name=name)).to_be_visible()
    page.goto(lead.locator("#invitation-link").inner_text())
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password, again").fill(PASSWORD)
    page.get_by_role("button", name="Create account and join").click()
    page.locator("#choices .choice").first.wait_for()
    return page


def settle(page, key):
    page.wait_for_load_state()
    before = page.locator("#review").get_attribute("data-passage")
    page.keyboard.press(key)
    expect(page.locator(f'#review[data-passage="{before}"]')).to_have_count(0)


def settle_as(page, label):
    option = page.locator(".option", has=page.locator(".chip", has_text=label))
    if option.count():
        settle(page, option.locator("kbd").inner_text())
    else:
        with page.expect_navigation():
            page.keyboard.press("e")
        page.locator("#choices .choice").first.wait_for()
        with page.expect_navigation():
            page.locator("#choices .choice", has_text=label).click()


def test_three_people_go_from_invitation_through_review_to_the_right_export(
    page_of, new_page, live_server
):
    owner = make_user(username="lead")
    project = make_project(WORK, labels=["refund", "delivery", "damage"], lead=owner)
    lead = page_of(owner)
    lead.goto(project.get_absolute_url())
    expect(lead.get_by_role("link", name="Review")).to_have_count(0)
    tab(lead, "Settings")
    lead.get_by_role("link", name="Team").click()
    team = [
        invite_by_link(lead, new_page(live_server.url), name)
        for name in ("first", "second")
    ]
    lead.reload()
    lead.get_by_role("link", name="Sharing the work").click()
    lead.get_by_label("People per item").fill("2")
    lead.get_by_role("button", name="Save").click()
    expect(lead.get_by_text("Saved.")).to_be_visible()

    for _ in WORK:
        for number, page in enumerate(team):
            text = page.locator("#text").inner_text()
            if number and text == FLAGGED:
                page.get_by_text("Flag or comment").click()
                page.get_by_label("Comment").fill("Is this not damage?")
                page.get_by_role("button", name="Flag for review").click()
                expect(page.get_by_text("Flagged for a reviewer.")).to_be_visible()
            choose_by_typing(page, WORK[text][number])
    expect(team[1].locator("#card .empty")).to_be_visible()

    tab(lead, "Dashboard")
    expect(lead.locator("#agreement")).to_contain_text("50%")
    tab(lead, "Review")
    settle(lead, "2")  # A slip of the finger.
    settle(lead, "Control+z")
    for _ in range(3):
        settle_as(lead, WORK[lead.locator("#text").inner_text()][2])
    expect(lead.get_by_text("No disagreements")).to_be_visible()
    lead.get_by_role("link", name="Flagged").click()
    expect(lead.get_by_text("Is this not damage?")).to_be_visible()
    settle_as(lead, "damage")

    tab(team[0], "History")
    team[0].get_by_role("link", name="Overruled 3").click()
    expect(team[0].locator("tbody tr")).to_have_count(3)
    expect(team[0].get_by_text("Is this not damage?")).to_have_count(0)
    exported = lead.request.get(f"/api/projects/{project.pk}/export/").text()
    rows = [json.loads(line) for line in exported.splitlines()]
    assert [(row["text"], row["labels"]) for row in rows] == [
        (text, [right]) for text, (_, _, right) in WORK.items()
    ]


def test_spans_are_settled_by_one_key_or_in_the_editor(page_of):
    texts = ["😀 <b>Oslo</b> to Riga port", "From Kyiv"]
    project = make_project(texts, task="spans", labels=["place"])
    want(project, 2)
    one, two = passages_of(project)
    a, b = make_user(project), make_user(project)
    answer(one, a, ("place", 5, 9), ("place", 17, 21))
    answer(one, b, ("place", 5, 9), ("place", 17, 26))
    answer(two, a, ("place", 5, 9))
    answer(two, b)
    add_comment(one, a, "", flag=True)
    page = page_of(make_user(project, Role.REVIEWER))
    page.goto(f"/projects/{project.pk}/review/")

    expect(page.locator("mark.contested")).to_have_text(["Rigaplace", "Riga portplace"])
    settle(page, "2")
    page.get_by_role("link", name="Edit this one").first.click()
    page.locator("#choices .choice").first.wait_for()
    page.locator("#save").click()

    expect(page.get_by_text("No disagreements")).to_be_visible()
    expect(page.get_by_role("link", name="Flagged 0")).to_be_visible()
    assert final_marks(project.passages.all()) == {
        one.pk: marks(project, ("place", 5, 9), ("place", 17, 26)),
        two.pk: marks(project, ("place", 5, 9)),
    }


def test_an_invitation_can_be_accepted_through_the_provider(
    new_page, live_server, transactional_db, provider
):
    lead = make_user()
    project = make_project(["only"], lead=lead)
    page = new_page(live_server.url)
    page.goto(f"/join/{invite(project, Role.ANNOTATOR, by=lead)[1]}/")

    page.get_by_role("button", name="Join with single sign-on").click()

    expect(page.get_by_role("link", name=project.name, exact=True)).to_be_visible()
    expect(page.get_by_role("link", name="visitor")).to_be_visible()
