"""The Celery app. Its only message says "there may be work on this queue".

With no `BROKER_URL`, messages stay inside each worker, which watches for jobs itself.
"""

import logging
from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from django.conf import settings

logger = logging.getLogger(__name__)

WORK_TASK = "annotator.work"

app = Celery("handful", broker=settings.BROKER_URL or "memory://localhost/")
app.conf.update(
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # No limit: a worker at its limit is deaf until Celery has acknowledged a message,
    # which may take 2 s, or never happen if the broker restarts.
    worker_prefetch_multiplier=0,
    worker_redirect_stdouts=False,
)
if not settings.BROKER_URL:
    app.conf.broker_transport_options = {"polling_interval": 0.02}

_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="broker")


def wake(queue: str) -> None:
    """Send from a thread, so that a slow or absent broker holds up no request."""
    _sender.submit(_send, queue)


def _send(queue: str) -> None:
    try:
        app.send_task(WORK_TASK, args=[queue], queue=queue)
    except Exception as error:
        # The job's row is saved, and a sweep will find it.
        logger.warning("The broker cannot be reached: %s", error)
