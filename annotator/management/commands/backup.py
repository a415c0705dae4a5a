from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.backups.writing import write_backup
from annotator.management.base import HandfulCommand
from annotator.management.progress import steps
from annotator.models import Project, User
from annotator.services.errors import Refused
from annotator.services.events import counted


class Command(HandfulCommand):
    help = "Write the whole installation to one file, while people go on labelling."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="a new .zip")

    def handle(self, path: Path, **options: Any) -> None:
        # Or a scheduled backup with the wrong environment would succeed for months.
        if not (Project.objects.exists() or User.objects.exists()):
            raise Refused(
                "This installation is empty. Set HANDFUL_DATA, and DATABASE_URL if you "
                "use it, as they are set for the server."
            )
        with steps() as step:
            projects = write_backup(path, step)
        megabytes = path.stat().st_size / 1024**2
        self.stdout.write(
            f"Backed up {counted(projects, 'project')} to {path} ({megabytes:,.1f} MB)."
        )
