import pytest

from annotator.models import Job
from annotator.services.jobs import KINDS, QUEUES, kinds_on, request_job
from annotator.worker.runs import claim_next
from annotator.worker.turns import THREADS
from tests.factories import make_project

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("kind", ["import", "round", "encode-shard"])
def test_projects_take_turns_however_many_jobs_one_asked_for_first(kind):
    greedy, second, third = (make_project() for _ in range(3))
    for project, how_many in [(greedy, 5), (second, 2), (third, 1)]:
        for number in range(how_many):
            request_job(project, kind, subject=number)

    served = []
    while job := claim_next(KINDS[kind].queue):
        served.append(job.project)
        Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)

    assert served == [greedy, second, third, greedy, second, greedy, greedy, greedy]


def test_a_project_with_nothing_running_comes_before_one_with_something():
    busy, idle = make_project(), make_project()
    request_job(busy, "tune")
    claim_next("slow")
    request_job(idle, "score")
    Job.objects.filter(pk=claim_next("slow").pk).update(state=Job.State.DONE)
    request_job(busy, "score")
    theirs = request_job(idle, "score")

    assert claim_next("slow") == theirs


@pytest.mark.parametrize("queue", [name for name in QUEUES if THREADS[name] > 1])
def test_one_projects_long_jobs_leave_a_thread_for_the_others(queue):
    greedy, kinds = make_project(), kinds_on(queue)
    for kind in kinds:
        request_job(greedy, kind)
    running = []
    while job := claim_next(queue, beside=running):
        running.append(job)
    assert len(running) == THREADS[queue] - 1 < len(kinds)

    theirs = request_job(make_project(), kinds[0])

    assert claim_next(queue, beside=running) == theirs


def test_a_worker_starts_no_more_jobs_than_it_has_threads():
    for _ in range(2):
        request_job(make_project(), "round")

    assert claim_next("rounds", beside=[claim_next("rounds")]) is None
