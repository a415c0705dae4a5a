"""What the jobs of an experiment share: they keep its row, and take turns."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotator.models import Experiment, Job
from annotator.services.jobs import SLOW, kinds_on, request_job
from annotator.worker.runs import Run


def record(run: Run, experiment: Experiment, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(experiment, name, value)
    with transaction.atomic():
        run.fence()
        experiment.save(update_fields=list(fields))


def others_are_waiting(run: Run) -> bool:
    """A job that waits for another of its own kind would gain nothing from a turn."""
    jobs = Job.objects.filter(kind__in=kinds_on(SLOW))
    ahead = jobs.filter(
        state=Job.State.RUNNING, project=OuterRef("project"), kind=OuterRef("kind")
    )
    waiting = jobs.filter(~Exists(ahead), state=Job.State.QUEUED)
    return run.in_worker and waiting.exists()


def hand_over(run: Run) -> None:
    """Leave the rest to a new job, at the back of the queue."""
    with transaction.atomic():
        run.fence()
        request_job(run.project, run.job.kind, subject=run.job.subject)
