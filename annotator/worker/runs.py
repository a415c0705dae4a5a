"""One attempt at a job: claim its row, keep it alive, and record how it ended."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.formats.records import FormatError
from annotator.models import Job, Project
from annotator.services.errors import Refused, explain_os_error
from annotator.services.jobs import HEARTBEAT, KINDS, kinds_on
from annotator.worker.sweeper import requeue_lost_jobs
from modeling.encoders.catalog import EncoderUnavailable
from modeling.types import Progress

logger = logging.getLogger(__name__)

Watcher = Callable[[str, int, int], None]
PROGRESS_SECONDS = 0.5


class Superseded(Exception):
    """The job was deleted or given to another worker, so this attempt must stop."""


class Run:
    """What a job's function is given. That function's return value is the result."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self.project = job.project
        self._watcher = watcher
        self._progress = ("", 0, 0)
        self._superseded = False

    def step(self, description: str) -> Progress:
        """Name the step that starts now, and return a way to report its progress."""

        def report(done: int, total: int) -> None:
            if self._superseded:
                raise Superseded
            self._progress = (description, done, total)
            if self._watcher:
                self._watcher(description, done, total)

        report(0, 0)
        return report

    def fence(self) -> None:
        """Call inside the transaction that publishes results, before it does."""
        if not self._row().update(heartbeat_at=timezone.now()):
            raise Superseded

    def execute(self) -> Job:
        finished = threading.Event()
        if not connection.in_atomic_block:  # Else no other connection sees the row.
            threading.Thread(target=self._beat, args=[finished], daemon=True).start()
        try:
            result = import_string(KINDS[self.job.kind].function)(self)
            self._finish(Job.State.DONE, result=result)
        except Superseded:
            self.job.state, self.job.error = Job.State.FAILED, "It was cancelled."
        except KeyboardInterrupt:
            self._finish(Job.State.FAILED, error="It was interrupted.")
            raise
        except Exception as error:
            self._finish(Job.State.FAILED, error=_explain(error))
        finally:
            finished.set()
        return self.job

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(
            pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING
        )

    def _beat(self, finished: threading.Event) -> None:
        written, written_at = None, 0.0
        while not finished.wait(PROGRESS_SECONDS):
            due = time.monotonic() - written_at > HEARTBEAT.total_seconds()
            if due or written != self._progress:
                step, done, total = written = self._progress
                written_at = time.monotonic()
                try:
                    self._superseded = not self._row().update(
                        step=step, done=done, total=total, heartbeat_at=timezone.now()
                    )
                except DatabaseError:
                    connection.close()  # The next beat connects again.
        connection.close()

    def _finish(self, state: str, *, result: Any = None, error: str = "") -> None:
        job = self.job
        job.state, job.result, job.error = state, result, error
        self._row().update(
            state=state, result=result, error=error, finished_at=timezone.now()
        )


def _explain(error: Exception) -> str:
    if isinstance(error, Refused | FormatError | EncoderUnavailable):
        return str(error)
    if isinstance(error, OSError):
        return explain_os_error(error)
    logger.error("A job failed", exc_info=error)
    return f"{type(error).__name__}: {error}"


def claim_next(queue: str) -> Job | None:
    waiting = Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds_on(queue))
    for pk in list(waiting.order_by("pk").values_list("pk", flat=True)):
        if job := _claim(pk):
            return job
    return None


def _claim(pk: int) -> Job | None:
    now = timezone.now()
    # The constraint refuses while the project runs another job of this kind.
    with suppress(IntegrityError), transaction.atomic():
        if Job.objects.filter(pk=pk, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING,
            attempt=F("attempt") + 1,
            started_at=now,
            heartbeat_at=now,
        ):
            return Job.objects.select_related("project").get(pk=pk)
    return None


def work_through(queue: str) -> None:
    while job := claim_next(queue):
        Run(job).execute()


def run_here(
    project: Project,
    kind: str,
    *,
    subject: object = "",
    options: dict[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Any:
    """Run a job in this process, as commands do, and return its result."""
    while True:
        with transaction.atomic():  # No worker sees the row before it is ours.
            waiting, _ = project.jobs.get_or_create(
                kind=kind,
                subject=str(subject),
                state=Job.State.QUEUED,
                defaults={"options": options or {}},
            )
            if job := _claim(waiting.pk):
                break
            transaction.set_rollback(True)
        if watcher:
            watcher("Waiting for another job of this kind", 0, 0)
        requeue_lost_jobs()
        time.sleep(PROGRESS_SECONDS)
    if Run(job, watcher).execute().state == Job.State.FAILED:
        raise Refused(job.error)
    return job.result
