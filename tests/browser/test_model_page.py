import zipfile

from playwright.sync_api import expect

from annotator.samples import messages
from tests.browser.actions import signed_in_to

LABELS = list(messages.LABELS)


def test_a_lead_tries_a_text_rolls_back_and_downloads_a_model(server, new_page):
    page = signed_in_to(server, new_page(server.url))
    server.api("POST", "projects/", json={"name": "Inbox", "task": "classify"})
    page.goto("/projects/1/model/")
    expect(page.get_by_text("There is no model yet")).to_be_visible()
    rows = [f"{text}\t{LABELS[n % 4]}" for n, text in enumerate(messages.texts())]
    for part in rows[:40], rows[40:]:
        file = ("rows.tsv", "\n".join(["text\tlabel", *part]))
        server.api("POST", "projects/1/imports/", files={"file": file})
        server.wait_until_idle(1)
    page.reload()

    page.get_by_label("Try it on a text").fill("When will my parcel arrive?")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#predicted .chip")).to_have_text("Delivery")
    expect(page.locator("#prediction tbody tr")).to_have_count(5)

    page.get_by_role("button", name="Use model 1", exact=True).click()
    expect(page.locator("#status")).to_contain_text("Model 1 ")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download model 1", exact=True).click()
    with zipfile.ZipFile(started.value.path()) as archive:
        assert archive.read("model-1/README.md").startswith(b"# Inbox, model 1")

    page.get_by_role("button", name="Use the newest again").click()
    assert server.wait_until_idle(1)["model"] > 1
