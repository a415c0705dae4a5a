from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotator.management.base import HandfulCommand
from annotator.management.progress import progress_bar
from annotator.services.errors import Refused
from annotator.services.projects import project_named
from annotator.services.versions import find_version


class Command(HandfulCommand):
    help = "Write a project's model as a folder that predicts with no network."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="PROJECT")
        parser.add_argument(
            "-o", "--output", metavar="FOLDER", type=Path, required=True
        )
        parser.add_argument("--model", type=int, help="its number (the one in use)")

    def handle(
        self, name: str, output: Path, model: int | None, **options: Any
    ) -> None:
        version = find_version(project_named(name), model)
        output = output.resolve()
        if output.exists() and any(output.iterdir()):
            raise Refused(f"{output} is not empty. Name a new folder.")
        output.parent.mkdir(parents=True, exist_ok=True)
        with progress_bar("Writing"), TemporaryDirectory(dir=output.parent) as beside:
            from annotator.worker.bundles import write_bundle

            write_bundle(version, whole := Path(beside, "model"))
            whole.replace(output)
        self.stdout.write(f"Model {version.number} is in {output}")
