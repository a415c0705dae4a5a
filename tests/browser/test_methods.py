from playwright.sync_api import expect

from annotator.services.jobs import SLOW
from annotator.worker.runs import run_here, work_through
from modeling.pretraining import small
from tests.experiments import WORDS, topic_project
from tests.factories import make_user

# Every word has the same vector, so FastText can learn nothing from them.
USELESS = "".join(f"{word} 1 1\n" for words in WORDS.values() for word in words)


def test_a_lead_chooses_a_method_compares_it_and_adopts_the_winner(page_of):
    lead = make_user()
    project = topic_project(lead=lead)
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/model/")
    page.get_by_role("link", name="Method", exact=True).click()

    page.get_by_label("FastText with regression").check()
    page.get_by_label("Mean teacher").check()
    page.get_by_role("button", name="Save and retrain").click()
    expect(page.get_by_role("alert")).to_contain_text("needs a neural model")
    page.get_by_label("Mean teacher").uncheck()
    page.get_by_role("button", name="Save and retrain").click()
    expect(page.locator("#in-use")).to_have_text("FastText with regression")
    page.get_by_text("Your own word vectors").click()
    page.get_by_label("Vector file").set_input_files(
        {"name": "flat.vec", "mimeType": "text/plain", "buffer": USELESS.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("FastText reads flat.vec")).to_be_visible()

    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page.locator("#estimate")).to_contain_text("4 methods")
    for _ in range(3):
        page.locator(".part input:checked").first.click()
    expect(page.locator("#estimate")).to_contain_text("Choose from 1 to")
    page.get_by_label("Handful's default", exact=True).check()
    expect(page.locator("#estimate")).to_contain_text("2 methods, 18 trainings")
    page.get_by_role("button", name="Compare methods").click()
    expect(page.locator("#comparison")).to_contain_text("0 of 18 trainings")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#comparison")).to_contain_text("Waiting its turn")

    work_through(SLOW)

    expect(page.locator("#verdict")).to_contain_text("“Handful's default” wins")
    expect(page.locator(".chart .line")).to_have_count(2)
    page.get_by_role("button", name="Use the winner").click()
    best = page.locator(".standings tbody tr").first
    expect(best).to_contain_text("In use")
    project.refresh_from_db()
    assert project.method == {}


def test_a_lead_pretrains_an_encoder_and_chooses_it(page_of, monkeypatch):
    monkeypatch.setattr(small, "WIDTH", 48)
    lead = make_user()
    project = topic_project(lead=lead)
    page = page_of(lead)
    page.goto(f"/projects/{project.pk}/model/pretrain/")

    page.get_by_label("Nothing: a small new model").check()
    page.get_by_label("whether one sentence follows").check()
    page.get_by_label("Steps").fill("3")
    page.get_by_role("button", name="Start pretraining").click()
    expect(page.locator("#pretraining")).to_contain_text("0 of 3 steps")
    run_here(project, "pretrain", subject=project.pretrainings.get().pk)

    expect(page.locator("#pretraining")).to_contain_text("3 steps took")
    expect(page.locator("#pretraining tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Use small BERT").click()
    expect(page.locator("#encoder")).to_contain_text("pretrained from scratch")
    page.get_by_role("link", name="Compare the two").click()
    expect(page.get_by_label("on all-MiniLM-L6-v2")).to_be_checked()
