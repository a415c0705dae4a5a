"""Starting, cancelling and resuming work that takes many jobs."""

from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.models import Experiment, Job
from annotator.services.errors import Refused
from annotator.services.jobs import cancel_jobs, request_job

ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)

Some = TypeVar("Some", bound=Experiment)


def newest(experiments: QuerySet[Some]) -> Some:
    return get_object_or_404(experiments.order_by("-pk")[:1])


def job_of(experiment: Experiment) -> Job | None:
    jobs = experiment.project.jobs.filter(kind=experiment.KIND, subject=experiment.pk)
    return jobs.order_by("pk").last()


def state_of(experiment: Experiment) -> str:
    """A job's state, or "cancelled"."""
    if experiment.finished_at:
        return Job.State.DONE
    if experiment.cancelled:
        return "cancelled"
    job = job_of(experiment)
    if job is None:  # Its command was stopped before it began, or it failed long ago.
        return Job.State.FAILED
    # A job that is done has just left the rest to another, or has just finished it.
    return Job.State.RUNNING if job.state == Job.State.DONE else job.state


def refuse_if_active(experiment: Experiment | None) -> None:
    if experiment and state_of(experiment) in ACTIVE:
        raise Refused("One is under way already. Wait for it, or cancel it first.")


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """What it has done so far is kept, and `resume` goes on from there."""
    if _mark(experiment, cancelled=True):
        cancel_jobs(experiment.project, experiment.KIND)


@transaction.atomic
def resume(experiment: Experiment) -> None:
    if state_of(experiment) not in ACTIVE and reopen(experiment):
        request_job(experiment.project, experiment.KIND, subject=experiment.pk)


def start_again(experiment: Experiment, *progress: str) -> None:
    """Drop its work, which these fields hold. A cancelled one stays cancelled."""
    cancel_jobs(experiment.project, experiment.KIND)  # First, so it can save no more.
    blank = type(experiment)()
    fields = ["finished_at", *progress]
    for name in fields:
        setattr(experiment, name, getattr(blank, name))
    experiment.save(update_fields=fields)
    if not experiment.cancelled:
        request_job(experiment.project, experiment.KIND, subject=experiment.pk)


def reopen(experiment: Experiment) -> bool:
    """Let a job go on with it. False if it has finished."""
    return _mark(experiment, cancelled=False)


def _mark(experiment: Experiment, *, cancelled: bool) -> bool:
    rows = type(experiment)._default_manager
    marked = rows.filter(pk=experiment.pk, finished_at=None).update(cancelled=cancelled)
    experiment.refresh_from_db(fields=["cancelled", "finished_at"])
    return bool(marked)
