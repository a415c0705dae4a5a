from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.files import File

from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar
from annotator.models import Project
from annotator.services.errors import Refused
from annotator.services.imports import receive_files
from annotator.services.projects import create_project, delete_project, find_project
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Import files into a project, creating it if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="PROJECT")
        parser.add_argument("paths", metavar="FILE", nargs="+", type=Path)
        parser.add_argument(
            "--task", choices=Project.Kind.values, help="of a new project (classify)"
        )

    def handle(
        self, name: str, paths: list[Path], task: str | None, **options: Any
    ) -> None:
        existing = find_project(name)
        if existing and task not in (None, existing.task):
            raise Refused(f"“{name}” is a {existing.task} project. Leave out --task.")
        project = existing or create_project(name, task or "classify", lead=None)
        try:
            with ExitStack() as stack:
                files = [File(stack.enter_context(p.open("rb"))) for p in paths]
                origin = receive_files(project, files, author=None)
            with step_bar() as watcher:
                report = run_here(project, "import", subject=origin.pk, watcher=watcher)
        except BaseException:
            if not existing:
                delete_project(project)
            raise
        for sentence in report["notes"] + report["left_out"]:
            self.stderr.write(sentence)
        origin.refresh_from_db()
        self.stdout.write(f"Imported {origin.item_count:,} items into “{project}”.")
