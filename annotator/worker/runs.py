"""One attempt at a job: claim its row, keep it alive, and record how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import (
    IntegrityError,
    InterfaceError,
    OperationalError,
    connection,
    transaction,
)
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.formats.records import FormatError
from annotator.models import Job, Project
from annotator.monitoring.logs import facts
from annotator.services.deletions import tidy_if_deleted
from annotator.services.errors import Refused, explain_os_error
from annotator.services.jobs import HEARTBEAT, KINDS
from annotator.services.outages import explain_outage
from annotator.worker.sweeper import next_try, requeue_lost_jobs
from annotator.worker.turns import waiting_in_turn
from modeling.errors import BadVectorFile, EncoderUnavailable
from modeling.types import Progress

logger = logging.getLogger(__name__)

Watcher = Callable[[str, int, int], None]
PROGRESS_SECONDS = 0.5

_under_way: set[Job] = set()  # In this process's threads.
_claiming = threading.Lock()


class Superseded(Exception):
    """The job was deleted or given to another worker, so this attempt must stop."""


class Run:
    """What a job's function is given. That function's return value is the result."""

    def __init__(
        self, job: Job, watcher: Watcher | None = None, *, attended: bool = False
    ) -> None:
        """`attended`: a command tells its user of a failure, so nothing is retried."""
        self.job, self._attended = job, attended
        self.project = job.project
        self._watcher = watcher
        self._progress = ("", 0, 0)
        self._superseded = False
        self.in_worker = False  # Else its caller expects all the work done at its end.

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
            again = bool(explain_outage(error)) and not self._attended
            self._finish(Job.State.FAILED, error=explain_failure(error), again=again)
        finally:
            finished.set()
        _log_end(self.job)
        tidy_if_deleted(self.project)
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
                except DatabaseFailure:
                    connection.close()  # The next beat connects again.
        connection.close()

    def _finish(
        self, state: str, *, result: Any = None, error: str = "", again: bool = False
    ) -> None:
        """A worker waits out an outage, or the job would seem to have killed it."""
        job = self.job
        job.state, job.result, job.error = state, result, error
        while True:
            try:
                self._row().update(
                    state=state,
                    result=result,
                    error=error,
                    finished_at=timezone.now(),
                    retry_at=next_try(job) if again else None,
                )
                return
            except (OperationalError, InterfaceError):
                if self._attended or connection.in_atomic_block:
                    raise
                connection.close()
                time.sleep(PROGRESS_SECONDS)


def _log_end(job: Job) -> None:
    seconds = (timezone.now() - (job.started_at or job.created_at)).total_seconds()
    about = facts(
        job=job.pk,
        kind=job.kind,
        project=job.project_id,
        state=job.state,
        seconds=round(seconds, 2),
    )
    logger.info("Job ended", extra=about)


def explain_failure(error: Exception) -> str:
    if isinstance(error, Refused | FormatError | EncoderUnavailable | BadVectorFile):
        return str(error)
    if isinstance(error, OSError):
        return explain_os_error(error)
    logger.error("A job failed", exc_info=error)
    return explain_outage(error) or f"{type(error).__name__}: {error}"


def claim_next(queue: str, *, beside: Collection[Job] = ()) -> Job | None:
    for pk in waiting_in_turn(queue, beside=beside):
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
    while True:
        with _claiming:
            if not (job := claim_next(queue, beside=tuple(_under_way))):
                return
            _under_way.add(job)
        try:
            run = Run(job)
            run.in_worker = True
            run.execute()
        finally:
            _under_way.discard(job)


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
    if Run(job, watcher, attended=True).execute().state == Job.State.FAILED:
        raise Refused(job.error)
    return job.result
