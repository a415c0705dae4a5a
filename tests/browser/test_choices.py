import pytest
from django.db import OperationalError
from playwright.sync_api import expect

from annotator.models import Role, Side
from annotator.services.labels import label_names
from modeling.types import Guess, Prediction
from tests.browser.actions import choose_by_typing, next_card, passage_shown, press
from tests.factories import make_project, make_user, marks, numbered
from tests.queueing import publish_queue


@pytest.fixture
def start(page_of):
    """Open the labelling page of a project whose model has these guesses."""

    def open_page(*guesses, texts=None, sure_of=1, role=Role.LEAD, **options):
        project = make_project(texts or numbered(8), **options)
        if guesses:
            ranked = marks(project, *guesses)
            prediction = Prediction(
                tuple(ranked[:sure_of]),
                tuple(Guess(mark, 0.6 / n) for n, mark in enumerate(ranked, 1)),
            )
            ids = project.passages.order_by("pk").values_list("pk", flat=True)
            publish_queue(project, [(pk, prediction) for pk in ids])
        page = page_of(make_user(project, role))
        page.goto(f"/projects/{project.pk}/label/")
        return project, page

    return open_page


def stored(project):
    names = label_names(project)
    return [
        "skip" if answer.skipped else [names[m.label] for m in answer.as_marks()]
        for answer in project.answers.current().order_by("pk")
    ]


def test_guesses_come_first_and_every_answer_has_a_key(start):
    project, page = start("c", "a", labels=["a", "b", "c"])
    page.evaluate("window.neverReloaded = true")
    expect(page.locator(".choice .name")).to_have_text(["c", "a", "b"])

    for key in ["Enter", "2", "0", "-"]:
        press(page, key)

    assert stored(project) == [["c"], ["a"], [], "skip"]
    assert page.evaluate("window.neverReloaded")
    expect(page.locator("#card .meter")).to_contain_text("3 of 8")
    assert all(answer.seconds >= 0 for answer in project.answers.all())


def test_typing_finds_one_of_250_labels_or_creates_one(start):
    labels = [f"topic_{n}" for n in range(249)] + ["Réclamation tardive"]
    project, page = start(labels=labels)

    choose_by_typing(page, "topic 24")
    choose_by_typing(page, "tard reclam")
    choose_by_typing(page, "Brand-new 1")

    assert stored(project) == [["topic_24"], ["Réclamation tardive"], ["Brand-new 1"]]


def test_an_annotator_is_not_offered_to_create_a_label(start):
    _, page = start(role=Role.ANNOTATOR)
    page.keyboard.type("zebra")
    expect(page.locator("#choices")).to_have_text("No label has that in its name.")


def test_a_double_click_or_a_held_key_never_answers_the_next_item(start):
    project, page = start("a", "b")
    box = page.locator(".choice").first.bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 10)
    with next_card(page):
        page.mouse.down(), page.mouse.up()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    with next_card(page):
        page.keyboard.down("2")
    for _ in range(5):
        page.keyboard.down("2")
    page.keyboard.up("2")
    press(page, "-")

    assert stored(project) == [["a"], ["b"], "skip"]


def test_an_answer_that_meets_an_outage_can_be_sent_again(start, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError("the connection is closed")

    project, page = start()
    with monkeypatch.context() as patch:
        patch.setattr("annotator.views.labelling.submit_answer", fail)
        page.keyboard.press("1")
        expect(page.locator("#offline")).to_contain_text("database is not available")

    press(page, "1")

    assert stored(project) == [["a"]]


def test_an_answer_whose_reply_is_lost_can_be_sent_again(start):
    project, page = start()
    replies = []

    def lose_the_first_reply(route):
        replies.append(route.fetch())
        route.abort() if len(replies) == 1 else route.fulfill(response=replies[-1])

    page.route("**/answer/", lose_the_first_reply)
    page.reload()  # A page that is already open heeds a new route only after a moment.
    page.keyboard.press("1")
    expect(page.locator("#offline")).to_contain_text("cannot be reached")

    press(page, "1")

    assert stored(project) == [["a"]]
    assert project.answers.count() == 1
    expect(page.locator("#offline")).to_be_hidden()


def test_undo_brings_the_item_back_and_the_history_corrects_one(start):
    project, page = start()
    first = passage_shown(page)
    press(page, "1")

    press(page, "Control+z")
    assert (passage_shown(page), stored(project)) == (first, [])
    press(page, "2")
    assert stored(project) == [["b"]]

    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Change").click()
    expect(page.locator(".choice[aria-selected=true]")).to_contain_text("b")
    page.get_by_role("option").last.click()
    expect(page.get_by_text("Your answer is corrected.")).to_be_visible()
    assert stored(project) == [["a"]]


def test_several_labels_start_from_the_models_and_are_toggled(start):
    project, page = start("c", "a", "b", sure_of=2, task="multilabel", labels="abcd")
    press(page, "Enter")
    page.keyboard.press("1")
    page.keyboard.type("d")
    page.keyboard.press("Enter")
    press(page, "Enter")

    assert stored(project) == [["a", "c"], ["a", "d"]]


def test_a_reserved_item_has_no_guess_for_enter_to_accept(start):
    project, page = start("b", "a")
    project.passages.update(side=Side.RESERVED)
    page.reload()

    page.keyboard.press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("Choose a label")
    expect(page.get_by_text("Random check")).to_be_visible()
    expect(page.locator(".choice .name")).to_have_text(["a", "b"])
    assert stored(project) == []


def test_markup_in_texts_and_labels_stays_text(start):
    markup = '</script><img src=x onerror="alert(1)">'
    row = {"text": markup, "items": markup}
    project, page = start(texts=[row], labels=[markup])

    expect(page.locator("#text")).to_have_text(markup)
    expect(page.locator(".about")).to_contain_text(markup)
    expect(page.locator(".choice .name")).to_have_text(markup)
    press(page, "1")
    expect(page.get_by_text("Everything is labelled")).to_be_visible()
    assert stored(project) == [[markup]]
