"""Importing and exporting by the pages."""

import pytest
from playwright.sync_api import expect

from annotator.models import Role
from annotator.worker.runs import run_here
from tests.factories import make_project, make_user
from tests.file_helpers import exported_rows, rows_in

SHEET = """Complaints, May;;;
Ref;Subject;Note;Kind
1;Lid;The lid came cracked in two places;damage
2;Café;Two weeks and still no parcel;
3;;;late
"""


@pytest.fixture
def open_as_lead(page_of):
    def open_page(project, address):
        page = page_of(make_user(project, Role.LEAD))
        page.goto(f"/projects/{project.pk}/{address}")
        return page

    return open_page


def let_the_worker_do(project, kind, page):
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_here(project, kind, subject=project.jobs.filter(kind=kind).last().subject)


def choose(page, label, option):
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_label(label, exact=True).select_option(label=option)
    expect(page.locator(".htmx-request")).to_have_count(0)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def test_a_sheet_is_previewed_changed_imported_returned_and_undone(open_as_lead):
    project = make_project(labels=())
    page = open_as_lead(project, "imports/")
    file = {"name": "may.csv", "mimeType": "text/csv", "buffer": SHEET.encode("cp1252")}

    page.get_by_label("Files").set_input_files(file)
    expect(page.get_by_text("Guessed the encoding windows-1252")).to_be_visible()
    for column, role in [("Subject", "Text"), ("Kind", "Label"), ("Ref", "Id")]:
        choose(page, column, role)
    expect(page.locator(".chip")).to_have_text("damage")
    page.get_by_role("button", name="Import").click()
    let_the_worker_do(project, "import", page)

    expect(page.get_by_role("heading", name="2 items imported")).to_be_visible()
    expect(page.get_by_text("may.csv, line 5: it has no text")).to_be_visible()
    report = page.url
    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("link", name="Export").click()
    page.get_by_label("Format").select_option("jsonl")
    assert rows_in(downloaded(page, page.get_by_role("button", name="Download"))) == [
        {
            "id": "1",
            "text": "Lid\n\nThe lid came cracked in two places",
            "labels": ["damage"],
        }
    ]
    page.get_by_label("Format").select_option("spreadsheet")
    page.get_by_role("button", name="Download").click()
    page.wait_for_url("**/export/*/")
    let_the_worker_do(project, "export", page)
    sheet = downloaded(page, page.get_by_role("link", name="Download")).decode()
    assert "two places;damage;damage;import;" in sheet

    page.goto(report)
    page.get_by_text("Undo this import").click()
    page.get_by_role("button", name="Undo the import").click()
    let_the_worker_do(project, "undo-import", page)
    expect(page.get_by_role("heading", name="The import is undone")).to_be_visible()
    assert not project.items.exists()


def test_a_folder_comes_in_with_its_subfolders_as_labels(open_as_lead, tmp_path):
    for label in ("late", "damage"):
        (tmp_path / "mail" / label).mkdir(parents=True)
        (tmp_path / "mail" / label / "1.txt").write_text(f"About\n<b>{label}</b>")
    project = make_project(labels=())
    page = open_as_lead(project, "imports/")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(tmp_path / "mail")
    page.get_by_label("Subfolders name the labels").check()
    expect(page.locator(".chip")).to_have_text(["damage", "late"])
    expect(page.get_by_text("<b>late</b>")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    let_the_worker_do(project, "import", page)

    assert [row["labels"] for row in exported_rows(project)] == [["damage"], ["late"]]


def test_an_anonymised_file_comes_after_saying_what_is_known_of_it(open_as_lead):
    spans = [
        {"start": 0, "end": 4, "label": "PER"},
        {"start": 8, "end": 12, "label": "LOC"},
    ]
    row = {"text": "Anna of Oslo, anna@example.org", "spans": spans}
    project = make_project([row], task="spans", labels=())
    page = open_as_lead(project, "export/anonymise/")

    page.get_by_label("LOC", exact=True).uncheck()
    page.get_by_role("button", name="Measure and review").click()
    let_the_worker_do(project, "review-hiding", page)
    expect(page.get_by_text("Recall in unread text is unknown")).to_be_visible()
    page.get_by_role("button", name="Write the file").click()
    let_the_worker_do(project, "export", page)

    [hidden] = rows_in(downloaded(page, page.get_by_role("link", name="Download")))
    assert hidden["text"] == "[PER_1] of Oslo, [EMAIL_1]"
