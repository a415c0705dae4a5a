import pytest
from playwright.sync_api import expect

from annotator.models import Rule
from annotator.services.rules import save_rule
from modeling.types import Prediction
from tests.browser.span_actions import choose, drawn, mark, point_in, save
from tests.factories import answer, marks
from tests.queueing import publish_queue
from tests.span_documents import at, final_spans, passages_of, span_project

TEXT = "Maria Lindqvist's bank, the Bank of Uppsala, left Uppsala."


@pytest.fixture
def editing(page_of):
    def open_card(*, suggested=(), context=None, **settings):
        project, lead = span_project(TEXT, **settings)
        if spans := [(label, *at(words, TEXT)) for words, label in suggested]:
            prediction = Prediction(tuple(marks(project, *spans)), ())
            publish_queue(project, [(project.passages.get().pk, prediction)])
        page = page_of(lead, **context or {})
        page.goto(f"/projects/{project.pk}/label/")
        return project, page

    return open_card


def on(page, words, **where):
    return point_in(page, *at(words, TEXT), **where)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(project, page):
    expect(page.get_by_text("Everything is labelled")).to_be_visible()
    return final_spans(project)[0]


def test_a_click_selects_a_word_and_a_click_on_its_span_removes_it(editing):
    project, page = editing()
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("press 0 if there are none")

    for words in ("Lindqvist", "Bank"):
        page.mouse.click(*on(page, words))
        press(page, "1")
    page.mouse.click(*on(page, "Bank"))
    press(page, "0")
    expect(page.get_by_role("alert")).to_contain_text("You have marked entities")
    press(page, "Enter")

    assert saved(project, page) == [("Lindqvist", "person")]


def test_no_entities_is_an_answer_and_stores_no_suggestion(editing):
    project, page = editing(suggested=[("Maria", "person")])

    press(page, "0")

    assert saved(project, page) == []


def test_suggestions_are_rejected_relabelled_and_accepted_by_one_key(editing):
    offered = [("Maria", "person"), ("bank", "firm"), ("Bank of Uppsala", "place")]
    project, page = editing(suggested=offered)
    assert (drawn(page, "suggested"), drawn(page)) == (offered, [])

    page.mouse.click(*on(page, "bank"))
    page.locator(".tag[data-name=place]").click()
    choose(page, "firm")
    press(page, "Enter")
    assert not drawn(page, "suggested")
    assert not project.answers.exists()
    press(page, "Enter")

    assert saved(project, page) == [("Maria", "person"), ("Bank of Uppsala", "firm")]
    assert len(project.answers.get().suggestion["marks"]) == 3


def test_saving_leaves_out_the_suggestions_that_were_not_accepted(editing):
    project, page = editing(suggested=[("Maria", "person"), ("bank", "firm")])

    press(page, "ArrowDown Space Shift+Enter")

    assert saved(project, page) == [("Maria", "person")]


def test_everything_can_be_done_by_keyboard(editing):
    project, page = editing()

    press(page, "ArrowRight Shift+ArrowRight 1")  # Maria Lindqvist
    press(page, "ArrowRight " * 7 + "Shift+ArrowLeft Shift+ArrowLeft")
    press(page, "Control+Shift+ArrowRight")
    page.keyboard.type("fir")
    press(page, "Enter")
    assert drawn(page)[1] == ("Bank of", "firm")
    press(page, "Shift+ArrowRight Alt+Shift+ArrowLeft")
    assert drawn(page)[1] == ("Bank of Uppsal", "firm")
    press(page, "Shift+ArrowRight ArrowUp Delete Enter")

    assert saved(project, page) == [("Bank of Uppsala", "firm")]


def test_a_dragged_edge_snaps_spares_what_it_passes_and_is_one_step(editing):
    _, page = editing()
    mark(page, *at("left", TEXT), "place")
    mark(page, *at("Bank", TEXT), "firm")

    page.locator(".knob.end").hover()
    page.mouse.down()
    for words in ("left", "Upp"):
        x, y = on(page, words)
        page.mouse.move(x, y + 15, steps=2)
    page.mouse.up()

    assert drawn(page) == [("Bank of Uppsala", "firm"), ("left", "place")]
    press(page, "Control+z")
    assert drawn(page) == [("Bank", "firm"), ("left", "place")]
    press(page, "Control+Shift+z")
    assert drawn(page)[0] == ("Bank of Uppsala", "firm")


def test_taps_on_the_first_and_last_word_select_a_phrase(editing):
    project, page = editing(context={"has_touch": True, "is_mobile": True})

    page.touchscreen.tap(*on(page, "Bank"))
    page.touchscreen.tap(*on(page, "Uppsala"))
    page.get_by_role("option", name="firm").tap()
    page.locator("#save").tap()

    assert saved(project, page) == [("Bank of Uppsala", "firm")]


def test_a_draft_survives_a_reload_and_so_does_an_undone_answer(editing):
    project, page = editing(suggested=[("bank", "firm"), ("left", "place")])
    mark(page, *at("Maria", TEXT), "person")
    page.mouse.click(*on(page, "bank"))

    page.reload()
    assert drawn(page) == [("Maria", "person")]
    assert drawn(page, "suggested") == [("left", "place")]
    assert not project.answers.exists()
    save(page)
    assert page.evaluate("localStorage.length") == 0
    press(page, "Control+z")
    expect(page.locator("mark.confirmed")).to_have_text("Maria")
    page.reload()

    assert drawn(page) == [("Maria", "person")]


def test_a_label_has_its_own_key_and_a_retired_one_is_not_offered(editing):
    project, page = editing()
    project.labels.filter(name="firm").update(key="F")
    project.labels.filter(name="person").update(retired=True)
    page.reload()

    press(page, "ArrowRight Shift+F ArrowRight 1")

    assert drawn(page) == [("Maria", "firm"), ("Lindqvist", "place")]


def test_a_new_span_replaces_those_that_it_overlaps(editing):
    _, page = editing()

    mark(page, *at("Uppsala", TEXT), "place")
    mark(page, *at("Bank of Uppsala", TEXT), "firm")

    assert drawn(page) == [("Bank of Uppsala", "firm")]


def test_nested_and_crossing_spans_are_kept_whole_where_they_are_allowed(editing):
    project, page = editing(allows_overlap=True)

    mark(page, *at("Bank of Uppsala", TEXT), "firm")
    page.mouse.dblclick(*on(page, "Uppsala"))
    press(page, "2")
    mark(page, *at("the Bank", TEXT), "person")
    assert page.locator("#text").text_content() == TEXT
    expect(page.locator(".tag")).to_have_count(3)
    press(page, "Enter")

    assert saved(project, page) == [
        ("the Bank", "person"),
        ("Bank of Uppsala", "firm"),
        ("Uppsala", "place"),
    ]


def test_a_passage_stands_in_its_context_which_cannot_be_labelled(page_of):
    project, lead = span_project()
    first, second, *_ = passages_of(project)
    answer(first, lead, ("place", *at("Uppsala")))
    words = Rule(project=project, kind="words")
    save_rule(words, label=project.labels.get(name="place"), text="the land")
    publish_queue(project, [(second.pk, None)])
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/label/")

    expect(page.locator(".asked")).to_have_text(second.text)
    assert drawn(page, "fixed") == [("Uppsala", "place")]
    assert drawn(page, "suggested") == [("the land", "place")]
    mark(page, *at("Maria"), "person")
    expect(page.get_by_role("alert")).to_contain_text("another passage")
    mark(page, *at("Nobody"), "person")
    save(page)

    assert final_spans(project)[1] == [("Nobody", "person")]
