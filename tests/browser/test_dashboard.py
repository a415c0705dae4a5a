import re

from playwright.sync_api import expect

from annotator.models import Role
from annotator.worker.runs import run_here
from tests.factories import make_project, make_user
from tests.scored_projects import Team, place_rows, scored_team, topic_rows


def open_dashboard(page_of, team):
    page = page_of(team.lead)
    page.goto(team.project.get_absolute_url())
    return page


def test_the_score_arrives_by_itself_and_leads_to_a_decision(page_of):
    team = Team(topic_rows(500, noise=0.25)).label(30).train().label(30).train()
    page = open_dashboard(page_of, team)
    expect(page.locator("#too-few")).to_contain_text("12 of the 20 needed")

    team.label(60).train()

    expect(page.locator("#macro-f1")).to_have_text(re.compile(r"\d+%"))
    expect(page.locator("#curve .micro circle")).to_have_count(3)
    page.get_by_label("Target, in %").fill("20")
    team.label(5).train()
    expect(page.locator("#basis")).to_contain_text("25 random checks")
    page.get_by_role("button", name="Set the target").click()
    expect(page.locator("#forecast")).to_contain_text("the target is met")

    page.get_by_role("link", name="Hours").click()
    expect(page.locator("#curve svg")).to_contain_text("Hours worked")
    with page.expect_download() as download:
        page.get_by_role("link", name="The curve as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 4

    page.locator("#sort-label").click()
    expect(page.locator("#labels tbody th")).to_have_text(["birds", "fruit", "tools"])
    page.get_by_role("button", name="Find more of birds").click()
    expect(page.locator("#scarce")).to_contain_text("looking for more of birds")

    page.emulate_media(media="print")
    expect(page.get_by_role("button", name="Train now")).to_be_hidden()
    expect(page.locator("#curve svg")).to_be_visible()
    page.emulate_media(media="screen")

    pair = page.locator("#pairs a").first
    times = int(pair.inner_text().split()[0])
    pair.click()
    expect(page.locator("#examples tbody tr")).to_have_count(times)

    page.goto("/")
    expect(page.locator(".trend")).to_contain_text("Micro-F1")
    expect(page.locator(".trend polyline")).to_have_count(1)


def test_a_span_mistake_opens_with_its_words_marked(page_of):
    team = scored_team(place_rows(400), task="spans", labels=["place"], batches=[140])
    page = open_dashboard(page_of, team)

    expect(page.locator("#kind-wrong_edge")).to_have_text("0 wrong edge")
    page.locator("#kind-spurious").click()

    expect(page.locator("#examples mark").first).to_have_text(
        re.compile("^[A-Z][a-z]+$")
    )


def test_the_model_labels_the_rest_and_its_labels_are_withdrawn(page_of):
    team = scored_team(topic_rows(500, noise=0), batches=[120])
    page = open_dashboard(page_of, team)
    page.get_by_role("link", name="Let the model do the rest").click()

    expect(page.get_by_label("99% or more")).to_be_disabled()
    page.get_by_label("80% or more").check()
    page.get_by_role("button", name="Label them").click()
    expect(page.locator("#by-model")).to_have_text("0")
    labelled = run_here(team.project, "label-rest")["labelled"]

    expect(page.locator("#by-model")).to_have_text(str(labelled))
    page.get_by_role("button", name="Withdraw them all").click()
    expect(page.locator("#by-model")).to_have_count(0)


def test_an_imported_test_set_gives_the_score(page_of):
    project = make_project(topic_rows(60))
    page = page_of(make_user(project, Role.LEAD))
    rows = (f"{row['text']},{row['labels'][0]}\n" for row in topic_rows(40, seed=1))
    content = ("text,label\n" + "".join(rows)).encode()
    page.goto(f"/projects/{project.pk}/imports/")

    file = {"name": "test.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Files").set_input_files(file)
    page.get_by_label("It is a test set").check()
    with page.expect_navigation():
        page.locator("button[name=start]").click()
    run_here(project, "import", subject=project.imports.latest("pk").pk)
    run_here(project, "round")

    page.goto(project.get_absolute_url())
    expect(page.locator("#basis")).to_contain_text("40 test-set answers")
