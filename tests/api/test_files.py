import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Project, Role
from annotator.worker.runs import work_through
from tests.factories import make_project, make_user
from tests.file_helpers import rows_in

pytestmark = pytest.mark.django_db

SHEET = b"Subject,Note,Kind\nLid,It is badly bent,damage\n,,late\n"


@pytest.fixture
def project(client):
    project = make_project(labels=())
    client.force_login(make_user(project, Role.LEAD))
    return project


@pytest.fixture
def call(client, project):
    def send(method, address, **body):
        options = (
            {}
            if "file" in body or method == "get"
            else {"content_type": "application/json"}
        )
        response = getattr(client, method)(
            f"/api/projects/{project.pk}/{address}", body, **options
        )
        work_through("interactive")
        return response

    return send


def upload(call, **options):
    return call(
        "post", "imports/", file=SimpleUploadedFile("a.csv", SHEET), **options
    ).json()


def test_a_draft_is_previewed_imported_with_other_columns_and_undone(call, project):
    address = f"imports/{upload(call, draft=True)['id']}/"
    options = {"text_columns": ["Subject", "Note"], "label_column": "Kind"}

    assert call("post", address + "preview/").json()["choices"]["text_columns"] == [
        "Note"
    ]
    assert call("get", address).json()["state"] == "draft"
    call("post", address + "start/", **options)

    assert call("get", address).json()["report"]["labelled"] == 1
    assert b"3,it has no text" in call("get", address + "left-out/").getvalue()
    [row] = rows_in(call("get", "export/").getvalue())
    assert (row["text"], row["labels"]) == ("Lid\n\nIt is badly bent", ["damage"])
    call("delete", address)
    assert [one["state"] for one in call("get", "imports/").json()["results"]] == [
        "undone"
    ]


def test_the_worker_writes_a_file_and_says_what_it_could_not_hold(call):
    upload(call, label_column="Kind")

    job = call("post", "exports/", format="fasttext").json()["id"]

    result = call("get", f"exports/{job}/").json()["result"]
    assert (result["count"], "path" in result) == (1, False)
    assert "no ids or metadata" in result["notes"][0]
    assert (
        call("get", f"exports/{job}/file/").getvalue()
        == b"__label__damage It is badly bent\n"
    )


def test_a_misspelt_or_misplaced_wish_to_anonymise_gives_no_file(call):
    assert call("post", "exports/", anonymize={}).status_code == 400
    assert call("get", "export/", anonymize="true").status_code == 400


def test_an_empty_wish_to_anonymise_takes_the_safe_defaults(call):
    upload(call, label_column="Kind")

    job = call("post", "exports/", anonymising={}).json()["id"]

    assert b"Lid" not in call("get", f"exports/{job}/file/").getvalue()


def test_only_an_admin_restores_an_archive(call, client):
    upload(call)
    archive = call("get", "export/", format="archive").getvalue()

    def restore():
        body = {"file": SimpleUploadedFile("a.zip", archive), "name": "Copy"}
        return client.post("/api/projects/restore/", body)

    assert restore().status_code == 403
    client.force_login(make_user(is_superuser=True))
    copy = restore().json()["project"]
    work_through("interactive")
    assert Project.objects.get(pk=copy).items.published().count() == 1


def test_only_the_latest_files_are_kept(call, monkeypatch):
    monkeypatch.setattr("annotator.worker.exports.KEPT_FILES", 2)
    upload(call)

    jobs = [call("post", "exports/").json()["id"] for _ in range(3)]

    answers = [call("get", f"exports/{job}/file/").status_code for job in jobs]
    assert answers == [400, 200, 200]
