"""The whole job as a newcomer does it: a real browser, server, broker and worker."""

import gzip
import json
import re

from playwright.sync_api import expect

from tests.browser import span_actions
from tests.browser.actions import (
    choose_by_typing,
    create_admin,
    create_project,
    upload_and_start,
)
from tests.server import wait_until
from tests.shared_files import shared_file


def corpus(name):
    with gzip.open(shared_file(f"corpora/{name}/train.jsonl.gz")) as lines:
        return {row["id"]: row for row in map(json.loads, lines)}


def without_labels(rows, path):
    bare = ({"id": row["id"], "text": row["text"]} for row in rows.values())
    path.write_text("\n".join(map(json.dumps, bare)))
    return path


def settled_model(page):
    """The model's number, once the workers have nothing left to do."""

    def idle():
        status = page.request.get("/api/projects/1/status/").json()
        assert not [job["error"] for job in status["jobs"] if job["error"]]
        return not status["jobs"] and status

    return wait_until(idle, 600)["model"]


def answer_through_retrains(page, answer_one, *, batches):
    for _ in range(batches):
        before = settled_model(page)
        for _ in range(10):
            answer_one()
        after = settled_model(page)
        assert after > (before or 0)
        expect(page.locator("#status")).to_contain_text(f"Model {after} learnt")


def download(page):
    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("link", name="Export", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download", exact=True).click()
    return [json.loads(line) for line in started.value.path().read_bytes().splitlines()]


def open_dashboard(page):
    dashboard = page.context.new_page()
    dashboard.goto("/projects/1/")
    expect(dashboard.locator("#too-few")).to_be_visible()
    expect(dashboard.locator("#micro-f1")).to_have_count(0)
    dashboard.evaluate("window.neverReloaded = true")
    return dashboard


def test_an_expert_labels_banking_intents_watches_the_score_and_exports(
    server, new_page, tmp_path
):
    rows = corpus("banking77")
    names = sorted({row["labels"][0] for row in rows.values()})
    page = new_page(server.url)
    create_admin(page, server)
    create_project(page, "One label per item", names)
    upload_and_start(page, without_labels(rows, tmp_path / "a.jsonl"))
    dashboard = open_dashboard(page)
    answered = {}

    def answer_one():
        row = rows[page.locator("#item-id").inner_text()]
        assert page.locator("#text").text_content() == row["text"]
        choose_by_typing(page, row["labels"][0])
        answered[row["id"]] = row

    answer_through_retrains(page, answer_one, batches=3)
    expect(dashboard.locator("main")).to_contain_text("30 of 10,003")
    while len(answered) < 200:  # One in five is reserved, and those give the score.
        answer_one()

    expect(dashboard.locator("#micro-f1")).to_contain_text(re.compile(r"\d"))
    assert dashboard.evaluate("window.neverReloaded")
    assert {row["id"]: row for row in download(page)} == answered


def test_an_expert_marks_entities_and_exports(server, new_page, tmp_path):
    rows = {k: row for k, row in corpus("wnut17").items() if len(row["text"]) < 200}
    names = sorted({span["label"] for row in rows.values() for span in row["spans"]})
    page = new_page(server.url)
    create_admin(page, server)
    create_project(page, "Entity spans", names)
    upload_and_start(page, without_labels(rows, tmp_path / "a.jsonl"))
    dashboard = open_dashboard(page)
    answered = {}

    def answer_one():
        row = rows[page.locator("#item-id").inner_text()]
        for span in row["spans"]:
            span_actions.mark(page, span["start"], span["end"], span["label"])
        span_actions.save(page)
        answered[row["id"]] = row

    # Most posts name nothing, and there is no model before the first entity.
    while not settled_model(page):
        for _ in range(10):
            answer_one()
    answer_through_retrains(page, answer_one, batches=3)

    expect(dashboard.locator("main")).to_contain_text(
        f"{len(answered)} of {len(rows):,}"
    )
    assert {row["id"]: row for row in download(page)} == answered
