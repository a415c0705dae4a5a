import errno
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from annotator.models import Job
from annotator.services import imports
from annotator.services.errors import Refused
from annotator.services.jobs import ROUNDS, jobs_to_show, request_job
from annotator.services.versions import current_version, pin_version
from annotator.worker import training
from annotator.worker.predictions import predict_with
from annotator.worker.runs import run_here, work_through
from annotator.worker.sweeper import retry_failed_jobs
from annotator.worker.versions import _open_model
from tests.factories import import_rows, make_project

DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def let_the_pause_pass():
    Job.objects.exclude(retry_at=None).update(retry_at=timezone.now())
    retry_failed_jobs()
    work_through(ROUNDS)


def test_a_job_that_a_full_disk_stopped_says_so_and_runs_again(inbox, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(training, "store_model", raising(DISK_FULL))
        work_through(ROUNDS)
        first = inbox.jobs.filter(kind="round").last()
        pause = first.retry_at - first.finished_at
        let_the_pause_pass()
    [second] = (job for job in jobs_to_show(inbox) if job.kind == "round")
    assert second.error == "No space left on device."
    assert second.retry_at - second.finished_at > pause

    let_the_pause_pass()

    assert current_version(inbox)
    assert "round" not in [job.kind for job in jobs_to_show(inbox)]


def test_a_bug_and_a_command_are_not_retried(inbox, monkeypatch):
    monkeypatch.setattr(training, "store_model", raising(DISK_FULL))
    with pytest.raises(Refused, match="No space"):
        run_here(inbox, "round")
    monkeypatch.setattr(training, "store_model", raising(KeyError()))
    request_job(inbox, "round")

    work_through(ROUNDS)

    failed = inbox.jobs.filter(state="failed")
    assert [job.retry_at for job in failed] == [None, None]


def test_an_import_stays_if_its_commit_was_made_but_not_confirmed(
    transactional_db, monkeypatch
):
    project = make_project()
    monkeypatch.setattr("annotator.services.jobs.wake", raising(OperationalError()))

    with pytest.raises(Refused, match="database is not available"):
        import_rows(project, ["one", "two"])

    assert imports.state_of(project.imports.get()) == "imported"
    assert project.items.count() == 2


def change_one_weight(folder):
    weights = next(folder.glob("*.safetensors"))
    *start, last = weights.read_bytes()
    weights.write_bytes(bytes([*start, last ^ 1]))


def remove_the_manifest(folder):
    (folder / "model.json").unlink()


@pytest.mark.parametrize(
    ("damage", "has_checksum"),
    [(change_one_weight, True), (remove_the_manifest, False)],
)
def test_a_damaged_model_is_set_aside_and_trained_again(inbox, damage, has_checksum):
    work_through(ROUNDS)
    folder = Path(default_storage.path(current_version(inbox).folder))
    if not has_checksum:
        folder = folder.rename(folder.with_name("older"))
        inbox.versions.update(folder=f"{inbox.folder}/models/older")
    before = predict_with(current_version(inbox), ["Where is my parcel?"])
    pin_version(inbox, 1)
    damage(folder)
    _open_model.cache_clear()

    with pytest.raises(Refused, match="model 1 are damaged"):
        predict_with(current_version(inbox), ["Where is my parcel?"])
    work_through(ROUNDS)

    assert current_version(inbox).number == 2
    assert predict_with(current_version(inbox), ["Where is my parcel?"]) == before


def test_a_request_in_an_outage_is_told_the_cause_and_to_come_again(
    inbox, lead, client, monkeypatch
):
    client.force_login(lead)
    client.raise_request_exception = False
    full = OperationalError("database or disk is full")
    monkeypatch.setattr("annotator.api.labelling.lease_next", raising(full))

    reply = client.post(f"/api/projects/{inbox.pk}/next/")

    assert (reply.status_code, reply["Retry-After"]) == (503, "5")
    assert "no space left" in reply.json()["detail"]
