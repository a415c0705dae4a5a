import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from annotator.formats.writing import WRITERS
from annotator.management.base import HandfulCommand
from annotator.services.exports import export_project, find_writer
from annotator.services.projects import project_named


class Command(HandfulCommand):
    help = "Write a project's labelled items."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="PROJECT")
        parser.add_argument("--format", choices=WRITERS, default="jsonl")
        parser.add_argument("-o", "--output", metavar="FILE", type=Path)
        parser.add_argument("--all", action="store_true", help="unlabelled items too")

    def handle(self, name: str, output: Path | None, **options: Any) -> None:
        project = project_named(name)
        writer = find_writer(project, options["format"])
        with output.open("wb") if output else nullcontext(sys.stdout.buffer) as file:
            file.writelines(export_project(project, writer, everything=options["all"]))
