"""Whose job a worker takes next, so that no project can starve another."""

from collections import Counter
from collections.abc import Collection

from django.db.models import QuerySet

from annotator.models import Job
from annotator.services.jobs import INTERACTIVE, ROUNDS, SLOW, kinds_on

# Rounds take turns, so each is quick. A new import is encoded beside a fine-tuning.
# One project never gets a worker's last thread, however long its jobs take.
THREADS = {INTERACTIVE: 5, ROUNDS: 1, SLOW: 3}


def waiting_in_turn(queue: str, *, beside: Collection[Job] = ()) -> list[int]:
    """The ids of the jobs that a worker may start `beside` those that it is running.

    First come those of the project with the fewest running, and then of the one whose
    last turn was longest ago.
    """
    if len(beside) >= THREADS.get(queue, 1):
        return []
    jobs = Job.objects.filter(kind__in=kinds_on(queue))
    busy = {(job.project_id, job.kind) for job in beside}
    threads = Counter(job.project_id for job in beside)
    most = max(1, THREADS.get(queue, 1) - 1)
    queued = jobs.filter(state=Job.State.QUEUED).order_by("pk")
    waiting = {
        pk: project
        for pk, project, kind in queued.values_list("pk", "project", "kind")
        if (project, kind) not in busy and threads[project] < most
    }
    if len(projects := set(waiting.values())) < 2:
        return list(waiting)
    running = jobs.filter(state=Job.State.RUNNING).values_list("project", flat=True)
    shares = Counter(running)
    places = {each: (shares[each], _last_turn(jobs, each)) for each in projects}
    return sorted(waiting, key=lambda pk: places[waiting[pk]])


def _last_turn(jobs: QuerySet[Job], project: int) -> float:
    started = jobs.filter(project=project, started_at__isnull=False)
    last = started.order_by("-started_at").values_list("started_at", flat=True).first()
    return last.timestamp() if last else 0
