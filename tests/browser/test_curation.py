from playwright.sync_api import expect

from annotator.samples import messages
from annotator.worker.runs import run_here
from tests.curation import (
    final_labels,
    label_named,
    make_journeys,
    make_labelled,
    passages_of,
)
from tests.factories import make_project, make_user, numbered


def test_search_label_in_bulk_and_undo(page_of):
    texts = [*numbered(60, "申请退款"), "快递还没有到"]
    project, lead = make_labelled([None] * 61, texts=texts)
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/items/")

    page.keyboard.press("/")
    page.keyboard.insert_text("退款")
    expect(page.locator("#count")).to_have_text("60")
    boxes = page.get_by_label("Select", exact=True)
    boxes.nth(1).click()
    boxes.nth(4).click(modifiers=["Shift"])
    expect(page.locator("#selected")).to_have_text("4 selected")
    page.get_by_label("Select all 60").check()
    page.get_by_label("Label to give").select_option(label="b")
    page.get_by_role("button", name="Label them").click()

    expect(page.get_by_text("You labelled 60 items as “b”.")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("退款")
    assert final_labels(project) == [["b"]] * 60 + [None]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone for 60 items.")).to_be_visible()
    assert final_labels(project) == [None] * 61


def test_confirming_a_screenful_leaves_out_what_was_unticked(page_of):
    names = list(messages.LABELS)
    rows = [
        {"text": text, "labels": [names[at % 4]]} if at < 24 else text
        for at, text in enumerate(messages.texts())
    ]
    project = make_project(rows, labels=names, lead=(lead := make_user()))
    run_here(project, "round")
    run_here(project, "preview")
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/items/?state=unlabelled")

    page.get_by_label("Prediction").select_option(label=f"Predicted: {names[0]}")
    expect(page.get_by_label("Select this page")).to_be_checked()
    first, *others = page.get_by_label("Select", exact=True).all()
    confirmed = {int(box.get_attribute("value")) for box in others}
    first.uncheck()
    page.get_by_role("button", name="Confirm the predictions").click()

    expect(page.locator("#count")).to_have_text("1")
    given = project.answers.filter(source="bulk").values_list("passage", "marks__label")
    assert dict(given) == dict.fromkeys(confirmed, label_named(project, names[0]).pk)


def test_confirming_the_suggested_spans_of_a_screenful_and_undoing_it(page_of):
    project, lead = make_journeys()
    run_here(project, "preview")
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/items/?state=unlabelled")
    expect(page.locator(".suggested").first).to_have_text("Annaperson")

    page.get_by_label("Select this page").check()
    page.get_by_label("Select", exact=True).first.uncheck()
    page.get_by_role("button", name="Confirm the suggested spans").click()

    expect(page.get_by_text("You confirmed 22 spans in 11 passages.")).to_be_visible()
    assert final_labels(project)[30:] == [None, *[["person", "town"]] * 11]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#count")).to_have_text("12")
    assert final_labels(project)[30:] == [None] * 12


def test_guidelines_groups_and_keys_reach_the_editor(page_of):
    project, lead = make_labelled([None])
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/labels/")
    page.get_by_label("Add labels").fill("refund\tMoney back\tBilling\nlate")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="refund").click()
    page.get_by_label("Examples").fill("I want my money back")
    page.get_by_label("Key").fill("r")
    page.get_by_label("pink").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Guidelines").click()
    page.get_by_role("textbox").fill("Ask **what they want**.")
    expect(page.locator("#preview strong")).to_have_text("what they want")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The guidelines are saved.")).to_be_visible()

    page.goto(f"/projects/{project.pk}/label/")

    expect(page.locator("#guide strong")).to_be_visible()
    expect(page.locator("#guide li")).to_have_text("I want my money back")
    page.keyboard.type("billing")
    expect(page.get_by_role("option").first).to_contain_text("refund")
    page.keyboard.press("Escape")
    with page.expect_response(f"**/{passages_of(project)[0].pk}/answer/"):
        page.keyboard.press("Shift+R")
    assert final_labels(project) == [["refund"]]
