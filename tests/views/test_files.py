import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotator.models import Item, Role
from annotator.worker.runs import run_here
from tests.factories import answer, make_project, make_user, numbered
from tests.file_helpers import exported_rows, import_file

pytestmark = pytest.mark.django_db


@pytest.fixture
def project(client):
    project = make_project(labels=())
    client.force_login(make_user(project, Role.LEAD))
    return project


def upload(client, project, content, name="a.csv"):
    file = SimpleUploadedFile(name, content.encode())
    return client.post(f"/projects/{project.pk}/imports/", {"files": file}).url


def finish(project):
    run_here(project, "import", subject=project.imports.last().pk)


def test_a_text_of_two_million_characters_comes_in_by_the_page(client, project):
    content = "text,label\n" + "word " * 400_000 + "end,long\nShort one,short\n"
    page = upload(client, project, content)

    assert len(client.get(page).content) < 50_000
    client.post(page, {"start": "yes"})
    finish(project)

    assert [len(row["text"]) for row in exported_rows(project)] == [2_000_003, 9]


def test_a_file_without_a_text_column_says_so_and_one_can_be_chosen(client, project):
    page = upload(client, project, "code,count\n404,1\n500,2\n")

    shown = client.get(page)
    assert "it has no text column" in shown.text
    roles = {"column_0": "text", "column_1": "ignored"}
    signature = shown.context["columns_form"].signature
    client.post(page, {"columns": signature, "start": "yes", **roles})
    finish(project)

    assert [row["text"] for row in exported_rows(project, everything=True)] == [
        "404",
        "500",
    ]
    assert project.items.first().meta == {}


def test_a_second_click_starts_no_second_import_and_a_draft_can_be_dropped(
    client, project
):
    page, draft = (upload(client, project, "text\nLate\n") for _ in range(2))

    for _ in range(2):
        client.post(page, {"start": "yes"})
    client.post(draft + "undo/")

    assert (project.jobs.filter(kind="import").count(), project.imports.count()) == (
        1,
        1,
    )


@pytest.mark.django_db(transaction=True)
def test_others_go_on_working_during_a_large_import(client):
    busy, other = make_project(labels=()), make_project(numbered(300))
    user = make_user(other, is_superuser=True)
    client.force_login(user)
    content = "text\n" + "".join(f"{n} {'word ' * 200}\n" for n in range(30_000))
    published = threading.Event()

    def bring_in():
        try:
            import_file(busy, content)
        finally:
            published.set()
            connection.close()

    seen = set()
    with ThreadPoolExecutor() as worker:
        running = worker.submit(bring_in)
        for passage in other.passages.all():
            assert answer(passage, user, "a").pk
            assert client.get("/").status_code == 200
            seen.add(Item.objects.published().filter(project=busy).count())
            if published.is_set():
                break
        running.result()

    assert seen <= {0, 30_000}
    assert busy.items.published().count() == 30_000


def test_the_preview_shows_a_column_for_each_label_and_one_can_be_dropped(client):
    project = make_project(task="multilabel", labels=())
    client.force_login(make_user(project, Role.LEAD))
    page = upload(client, project, "text,late,bent,vip\nBoth,1,1,1\n")

    form = client.get(page).context["columns_form"]
    roles = {field.name: field.initial for field in form}
    assert list(roles.values()) == ["text", "label", "label", "label"]
    roles["column_3"] = "beside"
    client.post(page, {"columns": form.signature, "start": "yes", **roles})
    finish(project)

    assert [row["labels"] for row in exported_rows(project)] == [["late", "bent"]]


def test_your_own_spreadsheet_is_offered_first_while_it_holds_every_item(
    client, project
):
    def first_format():
        form = client.get(f"/projects/{project.pk}/export/").context["form"]
        return form.fields["format"].choices[0][0]

    import_file(project, "text\nThe lid is cracked\n", "may.csv")
    assert first_format() == "spreadsheet"

    import_file(project, "text\nThe parcel is late\n", "june.csv")
    assert first_format() == "jsonl"


@pytest.mark.parametrize(
    ("task", "files", "items"),
    [("spans", 2, 2), ("classify", 5, 5), ("classify", 2, 4), ("spans", 1, 2)],
)
def test_text_files_picked_together_stay_whole_documents(client, task, files, items):
    project = make_project(task=task)
    client.force_login(make_user(project, Role.LEAD))
    picked = [
        SimpleUploadedFile(f"{n}.txt", f"Ruling {n}\nAppeal {n} fails.\n".encode())
        for n in range(files)
    ]

    preview = client.post(f"/projects/{project.pk}/imports/", {"files": picked}).url
    client.post(preview, {"start": "yes"})
    finish(project)

    assert project.items.count() == items
