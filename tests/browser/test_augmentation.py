from playwright.sync_api import expect

from annotator.samples import messages
from annotator.worker.runs import work_through
from tests.factories import answer, make_project, make_user

LABELS = list(messages.LABELS)


def test_a_lead_previews_augmentations_on_the_projects_texts(page_of, monkeypatch):
    monkeypatch.setattr("spacy.util.get_installed_models", list)
    lead = make_user()
    texts = [f"{text} <b>He</b> asks." for text in messages.texts()]
    project = make_project(texts, labels=LABELS, lead=lead)
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/model/")
    page.get_by_role("link", name="Augmentation").click()
    expect(page.get_by_text("There is too little to augment yet")).to_be_visible()
    for place, passage in enumerate(project.passages.order_by("pk")[:40]):
        answer(passage, lead, LABELS[place % 4])
    project.jobs.all().delete()
    page.reload()
    gender = page.get_by_role("region", name="Gender swap")
    tree = page.get_by_role("region", name="Tree cropping and rotation")

    page.get_by_role("button", name="Preview the quick ones").click()
    expect(gender).to_contain_text("Waiting")
    work_through("slow")

    expect(gender).to_contain_text("20 of 20 texts tried")
    expect(gender).to_contain_text("Affinity")
    row = gender.locator("tbody tr").first
    expect(row.locator("del").last).to_have_text("He")
    expect(row.locator("ins").last).to_have_text("She")
    expect(row).to_contain_text("<b>She</b> asks.")

    tree.get_by_role("button").click()
    expect(tree).to_contain_text("Waiting")
    work_through("slow")
    expect(tree.get_by_role("alert")).to_contain_text("No spaCy parser is installed")
