"""The threads that keep a worker going, whatever the broker does."""

import logging
import threading
import time
from itertools import count

from django.db import Error as DatabaseFailure
from django.db import close_old_connections, connection
from django.db.models import QuerySet

from annotator import broker
from annotator.models import Job
from annotator.services.jobs import HEARTBEAT, kinds_on
from annotator.services.prepared import Prepared, Slot
from annotator.worker.runs import work_through
from annotator.worker.sweeper import forget_old_jobs, sweep

logger = logging.getLogger(__name__)

TIDY_EVERY = 1000  # Sweeps.
WATCH_SECONDS = 0.05


def sweep_forever(queue: str, is_ready: threading.Event) -> None:
    for sweeps in count(1):
        try:
            close_old_connections()
            sweep(queue)
            # Not through the broker, which may be down or have lost the message.
            if is_ready.is_set() and _waiting(kinds_on(queue)):
                threading.Thread(target=_work, args=[queue], daemon=True).start()
            if sweeps % TIDY_EVERY == 0:
                forget_old_jobs()
        except Exception as error:
            logger.warning("A sweep failed, and will be tried again: %s", error)
        time.sleep(HEARTBEAT.total_seconds())


def _work(queue: str) -> None:
    try:
        work_through(queue)
    except DatabaseFailure as error:
        logger.warning("A job could not be started: %s", error)
    finally:
        connection.close()


def watch_forever(queue: str) -> None:
    """In place of a broker: wake this worker once for each new job."""
    kinds, seen = kinds_on(queue), set[int]()
    while True:
        time.sleep(WATCH_SECONDS)
        try:
            waiting = set(_waiting(kinds))
        except DatabaseFailure:  # The sweep tells of it.
            connection.close()
            continue
        for _ in waiting - seen:
            broker.wake(queue)
        seen = waiting


@Prepared
def _waiting(kinds: Slot) -> QuerySet[Job, int]:
    queued = Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds)
    return queued.values_list("pk", flat=True)
