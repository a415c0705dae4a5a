import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotator.models import Role, Side, Worker
from annotator.services.documents import chains_of, parts_of
from annotator.services.relabelling import merge_label
from annotator.worker.runs import run_here, work_through
from tests.browser.span_actions import drawn, mark, point_in
from tests.factories import answer, import_rows
from tests.queueing import publish_queue
from tests.server import wait_until
from tests.span_documents import FILLER, at, final_spans, passages_of, span_project


@pytest.fixture
def reading(page_of):
    def open_document(project, user):
        page = page_of(user)
        page.goto(f"/projects/{project.pk}/documents/{project.items.first().pk}/")
        return page

    return open_document


def wait_until_saved(page, read):
    expect(page.locator("#standing")).to_have_text(f"{read} of 4 passages read")


def test_only_passages_that_were_declared_read_are_stored(reading):
    project, lead = span_project()
    page = reading(project, lead)

    mark(page, *at("Bank of Uppsala"), "firm")
    mark(page, *at("Maria Lindqvist"), "person")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    wait_until_saved(page, 2)

    assert final_spans(project) == [[("Maria Lindqvist", "person")], [], None, None]
    assert all(seconds > 0 for [seconds] in project.answers.values_list("seconds"))
    page.reload()
    assert drawn(page) == [("Maria Lindqvist", "person"), ("Bank of Uppsala", "firm")]
    expect(page.locator("#entities button")).to_have_text(
        ["Maria Lindqvist1", "Bank of Uppsala1"]
    )


def test_an_edit_to_a_read_passage_saves_itself_and_its_tick_takes_it_back(reading):
    project, lead = span_project()
    answer(passages_of(project)[0], lead, ("person", *at("Maria")))
    page = reading(project, lead)

    mark(page, *at("Maria Lindqvist"), "person")
    wait_until_saved(page, 1)
    assert final_spans(project)[0] == [("Maria Lindqvist", "person")]
    page.locator(".passage").first.click(position={"x": 20, "y": 20})
    wait_until_saved(page, 0)

    assert final_spans(project)[0] is None
    assert drawn(page) == [("Maria Lindqvist", "person")]


def test_a_span_can_replace_one_across_the_edge_of_a_passage(reading):
    project, lead = span_project()
    first, second, *_ = passages_of(project)
    answer(first, lead)
    answer(second, lead, ("person", *at("Nobody else")))
    page = reading(project, lead)

    mark(page, *at("below. Nobody"), "firm")
    wait_until_saved(page, 2)
    assert final_spans(project)[:2] == [[("below. Nobody", "firm")], []]

    mark(page, *at("Nobody else"), "person")
    wait_until_saved(page, 2)
    assert final_spans(project)[:2] == [[], [("Nobody else", "person")]]


def test_nothing_is_suggested_under_a_span_of_the_passage_before(reading):
    project, lead = span_project()
    answer(passages_of(project)[0], lead, ("firm", *at("below. Nobody")))
    project.rules.create(
        label=project.labels.first(), kind="words", text="Nobody\nland"
    )

    page = reading(project, lead)

    assert drawn(page, "suggested") == [("land", "person")]


def test_a_page_that_was_open_during_a_merge_loses_no_saved_span(reading):
    project, lead = span_project()
    answer(passages_of(project)[0], lead, ("firm", *at("Maria")))
    page = reading(project, lead)
    person, _, firm = project.labels.all()
    merge_label(firm, person, lead)

    mark(page, *at("Uppsala"), "place")
    expect(page.get_by_role("alert")).to_contain_text("Reload")
    page.reload()

    assert drawn(page) == [("Maria", "person"), ("Uppsala", "place")]


def test_reading_up_to_a_place_stores_no_suggestion(reading):
    project, lead = span_project()
    answer(passages_of(project)[0], lead, ("place", *at("Uppsala")))
    page = reading(project, lead)
    assert len(drawn(page, "suggested")) == 2

    page.mouse.click(*point_in(page, *at("paid")))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("1 suggestion that you did not")
    page.keyboard.press("Enter")
    wait_until_saved(page, 3)

    assert final_spans(project)[1:] == [[], [], None]
    assert len(passages_of(project)[2].final.suggestion["marks"]) == 1


def test_work_is_kept_while_the_server_cannot_be_reached(reading):
    project, lead = span_project()
    page = reading(project, lead)
    mark(page, *at("Maria"), "person")

    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.reload()
    page.keyboard.press("Enter")
    wait_until_saved(page, 1)

    assert final_spans(project)[0] == [("Maria", "person")]


def test_repeats_are_previewed_and_wait_in_passages_that_are_unread(page_of):
    project, lead = span_project()
    publish_queue(project, [(passages_of(project)[0].pk, None)])
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/label/")
    mark(page, *at("Uppsala"), "place")

    page.keyboard.press("*")
    page.get_by_role("dialog").get_by_label("Bank of").uncheck()
    page.get_by_role("button", name="Label 1 repeat as place").click()

    expect(page.locator("mark.confirmed")).to_have_count(2)
    expect(page.locator(".passage").last.locator("mark")).to_have_text("Uppsala")
    assert not project.answers.exists()


def test_the_model_suggests_on_request_for_passages_outside_its_queue(reading):
    project, lead = span_project()
    towns = ["Bergen", "Tartu", "Porto", "Izmir", "Busan", "Cork", "Aarhus", "Malmo"]
    rows = [
        {"text": text, "spans": [{"start": start, "end": end, "label": "place"}]}
        for town in towns
        for opening in ("The keys were handed over in", "She sold the house in")
        for text in [f"{opening} {town} {FILLER}"]
        for start, end in [at(town, text)]
    ]
    import_rows(project, rows)
    project.passages.update(side=Side.POOL)
    run_here(project, "round")
    project.leases.all().delete()
    page = reading(project, lead)
    assert not drawn(page, "suggested")

    Worker.objects.create(queue="interactive", seen_at=timezone.now())
    page.get_by_role("button", name="Ask the model").click()
    wait_until(project.jobs.filter(kind="spans").exists)
    work_through("interactive")

    expect(page.locator(".passage").last.locator(".suggested")).to_have_text("Uppsala")
    assert final_spans(project)[:4] == [None] * 4


def test_mentions_are_linked_from_suggestions_and_by_hand(reading):
    project, lead = span_project(links_mentions=True)
    people = [at("Maria Lindqvist"), at("Nobody"), at("Lindqvist", nth=1)]
    for passage, person in zip(passages_of(project), people, strict=False):
        answer(passage, lead, ("person", *person))
    page = reading(project, lead)

    def chains_are(expected):
        expect(page.locator(".tag[data-chain]")).to_have_count(len(expected))
        wait_until_saved(page, 3)
        assert chains_of(parts_of(lead, Role.LEAD, project.items.get())) == [expected]

    page.get_by_role("button", name="Suggest links").click()
    page.get_by_role("button", name="Make 1 chain").click()
    chains_are([people[0], people[2]])
    page.locator(".tag").nth(1).click()
    page.keyboard.press("=")
    page.mouse.click(*point_in(page, *people[2]))
    chains_are(people)
    page.get_by_role("button", name="Unlink").click()
    chains_are(people[:2])
