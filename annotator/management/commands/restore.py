from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from annotator.backups.layout import is_backup
from annotator.backups.restoring import restore_backup
from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar, steps
from annotator.models import Project, User
from annotator.services.archives import receive_archive
from annotator.services.errors import Refused
from annotator.services.events import counted
from annotator.services.projects import delete_project
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Bring back a backup, or make a project from its archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            metavar="FILE",
            type=Path,
            help="what `backup` or `export --format archive` wrote",
        )
        parser.add_argument("--name", default="", help="a new name for the project")

    def handle(self, path: Path, name: str, **options: Any) -> None:
        if not is_backup(path):
            self._restore_project(path, name)
        elif name:
            raise Refused(f"{path} holds a whole installation, so leave out --name.")
        else:
            self._restore_installation(path)

    def _restore_installation(self, path: Path) -> None:
        with steps() as step:
            restore_backup(path, step)
        projects = counted(Project.objects.count(), "project")
        accounts = counted(User.objects.count(), "account")
        self.stdout.write(f"Restored {projects} and {accounts}.")
        self.stderr.write("If Handful is running, restart it.")

    def _restore_project(self, path: Path, name: str) -> None:
        with path.open("rb") as file:
            project, subject = receive_archive(File(file), lead=None, name=name)
        try:
            with step_bar() as watcher:
                result = run_here(project, "restore", subject=subject, watcher=watcher)
        except BaseException:
            delete_project(project)
            raise
        self.stdout.write(f"Restored “{project}” with {result['items']:,} items.")
