import threading
import zipfile
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from annotator.backups.writing import write_backup
from annotator.models import Answer, BackupHold, Deletion, Project, User
from annotator.services.deletions import finish_deletions
from annotator.services.errors import Refused
from annotator.services.files import delete_folder, files_in
from annotator.services.labels import add_labels
from annotator.services.projects import delete_project
from modeling.types import ignore_progress
from tests.factories import answer, make_project, make_user, numbered

pytestmark = pytest.mark.django_db(transaction=True)

AWKWARD = 'A tab\t, a line\r\n, a \\N, a \\., "quotes" and 👩🏽‍🔬'


@pytest.fixture
def project():
    rows = [{"text": AWKWARD, "id": "007", "note": AWKWARD}, *numbered(5)]
    project = make_project(rows, lead=make_user())
    answer(project.passages.order_by("pk")[0], make_user(project), "a", seconds=0.1)
    return project


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.zip"


def all_rows():
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values_list())
        for model in apps.get_models(include_auto_created=True)
    }


def all_files():
    def content(name):
        with default_storage.open(name) as file:
            return file.read()

    return {name: content(name) for name in files_in("projects")}


def lose_everything():
    call_command("flush", interactive=False)
    delete_folder("projects")


def when(step_name, action):
    """Steps for `write_backup`. Someone else does `action` as that one starts."""

    def elsewhere():
        action()
        connection.close()

    def step(name):
        if name == step_name:
            (thread := threading.Thread(target=elsewhere)).start()
            thread.join()
        return ignore_progress

    return step


def test_a_restore_brings_back_every_row_and_file(each_storage, project, backup):
    rows, files = all_rows(), all_files()
    call_command("backup", backup)
    lose_everything()

    call_command("restore", backup)

    assert all_rows() == rows
    assert all_files() == files != {}
    assert backup.stat().st_mode & 0o777 == 0o600


def test_the_id_of_a_deleted_label_is_not_given_out_again(project, backup):
    """A stored model would suggest the new label in the old one's place."""
    deleted = project.labels.get(name="b").pk
    project.labels.filter(pk=deleted).delete()
    call_command("backup", backup)
    lose_everything()
    call_command("restore", backup)

    add_labels(project, ["c"])

    assert project.labels.get(name="c").pk == deleted + 1


def test_a_backup_is_of_one_moment_though_people_label_and_delete(project, backup):
    other, user = make_project(numbered(2)), make_user(project)
    model = default_storage.save(f"{project.folder}/models/old/m", ContentFile(b"m"))
    rows, files = all_rows(), all_files()

    def meanwhile():
        answer(project.passages.order_by("pk")[1], user, "b")
        delete_folder(model.rpartition("/")[0])
        delete_project(other)
        finish_deletions()

    write_backup(backup, when("Copying the files", meanwhile))

    assert (Answer.objects.count(), Project.objects.count()) == (2, 1)
    finish_deletions()
    assert set(all_files()) == set(files_in(f"{project.folder}/imports")) != set()
    lose_everything()
    call_command("restore", backup)
    assert (all_rows(), all_files()) == (rows, files)


def test_a_killed_backup_holds_files_only_for_a_while(project):
    BackupHold.objects.create(until=timezone.now() + timedelta(hours=1))
    delete_folder(f"{project.folder}/imports")
    finish_deletions()
    assert all_files()

    BackupHold.objects.update(until=timezone.now())
    finish_deletions()

    assert not all_files()
    assert not Deletion.objects.exists()


def test_a_backup_that_lost_its_hold_leaves_no_file(project, backup):
    def lapse():
        BackupHold.objects.update(until=timezone.now())

    with pytest.raises(Refused, match="Run it again"):
        write_backup(backup, when("Compressing the database", lapse))

    assert not list(backup.parent.iterdir())


def test_nothing_is_ever_overwritten(project, backup):
    call_command("backup", backup)
    name = min(files := all_files())
    with pytest.raises(CommandError, match="Name a new file"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="a restore never replaces"):
        call_command("restore", backup)

    call_command("flush", interactive=False)
    default_storage.save(name, ContentFile(b"someone else's"))
    with pytest.raises(CommandError, match="holds another file"):
        call_command("restore", backup)
    assert all_files() == files | {name: b"someone else's"}

    default_storage.save(name, ContentFile(files[name]))  # As after a move.
    call_command("restore", backup)
    assert Project.objects.get() == project


def test_a_damaged_backup_restores_nothing(project, backup):
    default_storage.save(f"{project.folder}/z/last", ContentFile(b"the last file"))
    call_command("backup", backup)
    lose_everything()
    backup.write_bytes(backup.read_bytes().replace(b"the last file", b"the lost file"))

    with pytest.raises(CommandError, match="cannot be restored: Bad CRC"):
        call_command("restore", backup)

    assert not (all_files() or User.objects.exists())


def test_a_newer_release_s_backup_is_refused(backup):
    with zipfile.ZipFile(backup, "w") as archive:
        archive.writestr("handful-backup.json", '{"format": 999}')

    with pytest.raises(CommandError, match="Upgrade this one first"):
        call_command("restore", backup)


def test_the_secret_key_comes_back_so_made_up_names_stay_the_same(
    project, backup, settings, tmp_path
):
    call_command("backup", backup)
    lose_everything()
    settings.SECRET_KEY_FILE = tmp_path / "key"

    call_command("restore", backup)

    assert settings.SECRET_KEY_FILE.read_text() == settings.SECRET_KEY


def test_an_empty_installation_is_taken_for_a_mistake(backup):
    with pytest.raises(CommandError, match="Set HANDFUL_DATA"):
        call_command("backup", backup)
