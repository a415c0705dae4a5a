from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar
from annotator.services.archives import receive_archive
from annotator.services.projects import delete_project
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Make a project from an archive that `export --format archive` wrote."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="ARCHIVE", type=Path)
        parser.add_argument("--name", default="", help="by default, its old one")

    def handle(self, path: Path, name: str, **options: Any) -> None:
        with path.open("rb") as file:
            project, subject = receive_archive(File(file), lead=None, name=name)
        try:
            with step_bar() as watcher:
                result = run_here(project, "restore", subject=subject, watcher=watcher)
        except BaseException:
            delete_project(project)
            raise
        self.stdout.write(f"Restored “{project}” with {result['items']:,} items.")
