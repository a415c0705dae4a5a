import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.formats.records import FormatError
from annotator.services.errors import Refused, explain_os_error
from modeling.errors import BadVectorFile, EncoderUnavailable, NotAModel

MIGRATION_LOCK = 0x68616E64  # Any number, so long as it never changes.


class HandfulCommand(BaseCommand):
    """Prepares the data folder first, and ends a refusal with no traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None  # Messages go there too, not just errors.
        try:
            migrate_if_needed()
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader, say `head`, has had enough. Python flushes again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (
            Refused,
            FormatError,
            EncoderUnavailable,
            NotAModel,
            BadVectorFile,
        ) as refusal:
            raise CommandError(refusal) from refusal
        except OSError as error:
            raise CommandError(explain_os_error(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


def migrate_if_needed() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            gc.enable()  # `serve` starts without it, but this makes much garbage.
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Processes start together, and on PostgreSQL perhaps on several machines."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # Asking again and again: a waiting statement would block CREATE INDEX CONCURRENTLY.
    while not _ask("pg_try_advisory_lock"):
        time.sleep(0.1)
    try:
        yield
    finally:
        _ask("pg_advisory_unlock")


def _ask(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [MIGRATION_LOCK])
        return cursor.fetchone()[0]
