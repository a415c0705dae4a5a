from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.models import Job
from annotator.services import jobs
from annotator.services.errors import Refused
from annotator.services.jobs import Kind, jobs_to_show, request_job, retry_job
from annotator.worker.runs import Run, claim_next, run_here, work_through
from annotator.worker.sweeper import MAX_ATTEMPTS, requeue_lost_jobs, sweep
from tests.factories import make_project

pytestmark = pytest.mark.django_db


def halve(run):
    run.fence()
    return 1 / run.job.options.get("by", 2)


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setitem(
        jobs.KINDS, "halve", Kind("Halving", "sums", f"{__name__}.halve")
    )
    return make_project()


def lose_the_worker():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))
    requeue_lost_jobs()


def test_repeated_requests_fold_into_one_job(project):
    assert request_job(project, "halve") == request_job(project, "halve")
    assert project.jobs.count() == 1


def test_a_request_during_a_job_waits_for_it_and_then_runs(project):
    request_job(project, "halve")
    running = claim_next("sums")
    second = request_job(project, "halve")

    assert claim_next("sums") is None
    assert jobs_to_show(project) == [running]
    Run(running).execute()
    assert claim_next("sums") == second


def test_one_projects_job_does_not_hold_up_anothers(project):
    request_job(project, "halve")
    claim_next("sums")
    request_job(project, "halve")
    theirs = request_job(make_project(), "halve")

    assert claim_next("sums") == theirs


def test_a_failure_shows_with_its_cause_until_a_retry_succeeds(project):
    job = request_job(project, "halve", options={"by": 0})
    work_through("sums")
    [failed] = jobs_to_show(project)
    assert (failed.state, failed.error) == (
        "failed",
        "ZeroDivisionError: division by zero",
    )

    Job.objects.update(options={"by": 4})
    again = retry_job(project, job.pk)
    work_through("sums")

    again.refresh_from_db()
    assert again.result == 0.25
    assert jobs_to_show(project) == []


def test_a_lost_job_runs_again_and_its_old_worker_can_publish_nothing(project):
    request_job(project, "halve")
    first_attempt = claim_next("sums")
    lose_the_worker()
    second_attempt = claim_next("sums")

    Run(first_attempt).execute()
    assert project.jobs.get().state == "running"
    Run(second_attempt).execute()
    assert project.jobs.values_list("state", "attempt", "result").get() == (
        "done",
        2,
        0.5,
    )


def test_a_lost_job_gives_way_to_a_newer_request(project):
    request_job(project, "halve")
    claim_next("sums")
    newer = request_job(project, "halve")

    lose_the_worker()

    assert list(project.jobs.all()) == [newer]


def test_a_job_that_keeps_killing_its_worker_is_given_up(project):
    request_job(project, "halve")
    for _ in range(MAX_ATTEMPTS):
        assert claim_next("sums")
        lose_the_worker()

    assert claim_next("sums") is None
    assert "stopped during it 3 times" in project.jobs.get().error


def test_a_command_takes_over_the_waiting_job_and_hears_its_failure(project):
    request_job(project, "halve")
    assert run_here(project, "halve") == 0.5
    assert project.jobs.get().state == "done"
    with pytest.raises(Refused, match="division by zero"):
        run_here(project, "halve", options={"by": 0})


def test_health_names_the_queues_that_have_no_worker(client):
    sweep("rounds")
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json()["queues_without_a_worker"] == ["interactive", "slow"]

    sweep("interactive"), sweep("slow")
    assert client.get("/healthz").status_code == 200
