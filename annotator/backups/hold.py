"""Keep every process from deleting files while a backup copies them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from annotator.models import BackupHold
from annotator.services.errors import Refused

LASTS = timedelta(minutes=5)  # After a backup has been killed.
RENEWED_EVERY = timedelta(seconds=20)


@contextmanager
def deletions_held() -> Iterator[None]:
    BackupHold.objects.filter(until__lte=timezone.now()).delete()
    pk = BackupHold.objects.create(until=timezone.now() + LASTS).pk
    ended = threading.Event()
    threading.Thread(target=_renew, args=[pk, ended], daemon=True).start()
    try:
        yield
        if not BackupHold.in_force().filter(pk=pk).exists():
            raise Refused(
                "The backup stood still for minutes, and files may have gone in that "
                "time. Run it again."
            )
    finally:
        ended.set()
        BackupHold.objects.filter(pk=pk).delete()


def _renew(pk: int, ended: threading.Event) -> None:
    while not ended.wait(RENEWED_EVERY.total_seconds()):
        with suppress(DatabaseError):
            BackupHold.in_force().filter(pk=pk).update(until=timezone.now() + LASTS)
        connection.close()
