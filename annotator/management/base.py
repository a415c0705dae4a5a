import os
import sys
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotator.formats.records import FormatError
from annotator.services.errors import Refused, explain_os_error
from modeling.encoders.catalog import EncoderUnavailable
from modeling.model_files import NotAModel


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
        except (Refused, FormatError, EncoderUnavailable, NotAModel) as refusal:
            raise CommandError(refusal) from refusal
        except OSError as error:
            raise CommandError(explain_os_error(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


def migrate_if_needed() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
