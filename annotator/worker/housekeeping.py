"""Deleting files that are due. It can be slow, so it has a thread of its own."""

import logging
import time

from django.db import connection

from annotator.services.deletions import finish_deletions
from annotator.services.mirrors import drop_stale_mirrors

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 60


def keep_house_forever() -> None:
    while True:
        time.sleep(PAUSE_SECONDS)
        try:
            finish_deletions()
            drop_stale_mirrors()
        except Exception:
            logger.warning("Old files will be deleted later", exc_info=True)
        connection.close()
