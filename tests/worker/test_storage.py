"""Jobs on a bucket, and the files of a project that is deleted."""

import io
import socket
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone
from openpyxl import Workbook

from annotator.models import Deletion, Project
from annotator.services import projects, versions
from annotator.services.deletions import finish_deletions
from annotator.services.errors import Refused
from annotator.services.files import files_in
from annotator.services.imports import receive_files
from annotator.services.mirrors import drop_stale_mirrors, path_of
from annotator.services.projects import delete_project
from annotator.worker import training
from annotator.worker.encoders import prune_encoders
from annotator.worker.runs import run_here, work_through
from tests.factories import make_project, numbered


def store(name):
    return default_storage.save(name, ContentFile(b"content"))


def test_a_model_is_trained_and_downloaded_through_a_bucket(
    bucket, inbox, lead, client, monkeypatch, settings
):
    monkeypatch.setattr(
        versions,
        "ask_worker",
        lambda project, kind, **options: run_here(project, kind, options=options),
    )
    run_here(inbox, "round")
    client.force_login(lead)

    with versions.open_download(versions.find_version(inbox)) as file:
        assert "model-1/model.json" in zipfile.ZipFile(file).namelist()

    assert client.get(reverse("dashboard", args=[inbox.pk])).status_code == 200
    assert not list(files_in(f"{inbox.folder}/downloads"))
    assert not list(settings.MEDIA_ROOT.iterdir())


def test_a_spreadsheet_and_an_archive_pass_through_a_bucket(bucket, db, tmp_path):
    project, book = make_project(), Workbook()
    for row in ["text", "label"], ["First", "a"], ["Second", "b"]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    file = ContentFile(content.getvalue(), name="rows.xlsx")
    run_here(project, "import", subject=receive_files(project, [file], author=None).pk)

    call_command("export", project.name, format="archive", output=tmp_path / "a.zip")
    call_command("restore", tmp_path / "a.zip", name="Copy")

    copy = Project.objects.get(name="Copy")
    assert sorted(copy.items.values_list("text", flat=True)) == ["First", "Second"]
    with default_storage.open(copy.imports.get().files[0]["path"]) as stored:
        assert stored.read() == content.getvalue()


def test_a_machine_keeps_an_encoder_for_as_long_as_the_bucket_does(
    bucket, db, settings, tmp_path
):
    settings.DATA_DIR, project = tmp_path, make_project()
    used, unused = (f"{project.folder}/encoders/{c * 32}" for c in "ab")
    Project.objects.update(encoder=used)
    store(f"{used}/1_Pooling/config.json"), store(f"{unused}/config.json")
    kept, stale = path_of(used), path_of(unused)

    prune_encoders(project)
    drop_stale_mirrors()

    assert (kept / "1_Pooling/config.json").read_bytes() == b"content"
    assert not stale.exists()


def test_a_bucket_fails_as_a_folder_does(bucket, db, settings):
    with pytest.raises(FileNotFoundError):
        default_storage.open("projects/1/absent")

    missing = settings.BUCKET | {"OPTIONS": {"bucket_name": "no-such-bucket"}}
    settings.STORAGES = settings.STORAGES | {"default": missing}

    with pytest.raises(OSError, match=r"The file storage failed.*NoSuchBucket"):
        store("projects/1/file")


def test_a_project_deleted_during_a_round_leaves_no_file(
    each_storage, inbox, monkeypatch, django_capture_on_commit_callbacks
):
    other = make_project(numbered(2))
    store_model = training.store_model

    def delete_then_store(project, model):
        with django_capture_on_commit_callbacks(execute=True):
            delete_project(Project.objects.get(pk=project.pk))
        store(f"{project.folder}/vectors/late.npy")
        return store_model(project, model)

    monkeypatch.setattr(training, "store_model", delete_then_store)
    with pytest.raises(Refused):
        run_here(inbox, "round")

    assert list(files_in("projects")) == list(files_in(other.folder)) != []


def test_what_a_dying_worker_wrote_after_a_deletion_goes_later(each_storage, db):
    project = make_project(numbered(2))
    folder = project.folder
    delete_project(project)
    store(f"{folder}/models/late/model.json")

    Deletion.objects.update(due=timezone.now())
    finish_deletions()

    assert not list(files_in("projects"))


def test_a_living_project_s_folder_is_never_swept(db):
    project = make_project(numbered(2))
    Deletion.objects.create(path=project.folder)

    finish_deletions()

    assert list(files_in(project.folder))


def test_a_large_project_closes_at_once_and_a_worker_deletes_it(
    inbox, lead, client, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(projects, "DELETED_AT_ONCE", 10)
    other = make_project(numbered(2))
    client.force_login(lead)

    assert client.delete(f"/api/projects/{inbox.pk}/").status_code == 204

    assert client.get("/api/projects/").json()["results"] == []
    assert not (projects.find_project(inbox.name) or inbox.items.published())
    with django_capture_on_commit_callbacks(execute=True):
        work_through("interactive")
    assert Project.objects.get() == other
    assert list(files_in("projects")) == list(files_in(other.folder))


def test_a_bucket_out_of_reach_is_an_outage_that_passes(bucket, db, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}"
        )
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")

        with pytest.raises(ConnectionError, match="The file storage failed"):
            store("projects/1/file")
