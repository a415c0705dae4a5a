"""The Celery app. Its only message says "there may be work on this queue"."""

import logging
from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport as DatabaseTransport
from sqlalchemy import text

logger = logging.getLogger(__name__)

WORK_TASK = "annotator.work"

app = Celery("handful", broker=settings.BROKER_URL)
app.conf.update(
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
# As a transport option, this would be passed on to SQLAlchemy, which refuses it.
DatabaseTransport.polling_interval = 0.1

_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="broker")


def wake(queue: str) -> None:
    """Send from a thread, so that a slow or absent broker holds up no request."""
    _sender.submit(_send, queue)


def _send(queue: str) -> None:
    try:
        app.send_task(WORK_TASK, args=[queue], queue=queue)
    except Exception as error:
        # The job's row is saved, and the sweeper will send again.
        logger.warning("The broker cannot be reached: %s", error)


def tidy(queues: list[str]) -> None:
    """Create a database broker's tables, and drop the messages it has delivered."""
    with app.connection_for_write() as connection:
        if isinstance(connection.transport, DatabaseTransport):
            channel = connection.default_channel
            for queue in queues:
                channel.queue_declare(queue)
            channel.session.execute(text("DELETE FROM kombu_message WHERE NOT visible"))
            channel.session.commit()
            channel.session.close()
