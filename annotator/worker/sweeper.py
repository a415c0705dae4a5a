"""Recovery: a worker may die, and a disk may fill."""

from datetime import datetime, timedelta
from itertools import takewhile

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Job, Worker
from annotator.services.jobs import (
    PRESUMED_DEAD_AFTER,
    request_job,
)

MAX_ATTEMPTS = 3
# After an outage the pauses double, and the tries end after about a day.
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=10)
MAX_RETRIES = 150
KEEP_FINISHED = timedelta(days=30)


def sweep(queue: str) -> None:
    # One statement. In a transaction, this thread would hold SQLite's write lock while
    # it waits its turn behind the training thread, and answers would wait with it.
    if not Worker.objects.filter(queue=queue).update(seen_at=timezone.now()):
        Worker.objects.get_or_create(queue=queue, defaults={"seen_at": timezone.now()})
    requeue_lost_jobs()
    retry_failed_jobs()


def forget_old_jobs() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED).delete()


def requeue_lost_jobs() -> None:
    now = timezone.now()
    lost = Job.objects.filter(
        state=Job.State.RUNNING, heartbeat_at__lt=now - PRESUMED_DEAD_AFTER
    )
    for pk, attempt in list(lost.values_list("pk", "attempt")):
        row = lost.filter(pk=pk)
        if attempt >= MAX_ATTEMPTS:
            cause = (
                f"The worker stopped during it {attempt} times. "
                "It may be running out of memory."
            )
            row.update(state=Job.State.FAILED, error=cause, finished_at=now)
            continue
        try:
            with transaction.atomic():
                row.update(state=Job.State.QUEUED, step="", done=0, total=0)
        except IntegrityError:
            row.delete()  # The same job has been asked for again since.


def next_try(job: Job) -> datetime | None:
    """When to ask again for a job that has just failed in an outage."""
    earlier = _same_as(job).exclude(finished_at=None).order_by("-pk")
    states = earlier.values_list("state", flat=True)[:MAX_RETRIES]
    failures = len(list(takewhile(lambda state: state == Job.State.FAILED, states)))
    if failures == MAX_RETRIES:
        return None
    return timezone.now() + min(FIRST_PAUSE * 2 ** min(failures, 20), LONGEST_PAUSE)


def retry_failed_jobs() -> None:
    due = Job.objects.filter(state=Job.State.FAILED, retry_at__lte=timezone.now())
    for job in due.select_related("project"):
        with transaction.atomic():
            is_ours = due.filter(pk=job.pk).update(retry_at=None)
            if is_ours and not _same_as(job).filter(pk__gt=job.pk).exists():
                request_job(
                    job.project, job.kind, subject=job.subject, options=job.options
                )


def _same_as(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(
        project=job.project_id, kind=job.kind, subject=job.subject
    )
