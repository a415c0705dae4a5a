from argparse import ArgumentParser
from typing import Any

from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar
from annotator.services.errors import Refused
from annotator.services.methods import slow_method
from annotator.services.projects import project_named
from annotator.services.status import status_of
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Run one round of training, in the foreground."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="PROJECT")

    def handle(self, name: str, **options: Any) -> None:
        project = project_named(name)
        if not project.imports.filter(published=True).exists():
            raise Refused(f"“{project}” has no items. Import some first.")
        with step_bar() as watcher:
            try:
                run_here(project, "encode", watcher=watcher)
            except Refused as refusal:  # The words alone still train a model.
                self.stderr.write(str(refusal))
            result = run_here(project, "round", watcher=watcher)
            project.refresh_from_db()
            if slow_method(project):
                result = run_here(project, "fit", watcher=watcher)
                run_here(project, "score", watcher=watcher)
        if result["version"] is None:
            raise Refused(
                "There is too little to learn from. Label some items, "
                "with at least two different answers."
            )
        self.stdout.write(status_of(project).model_note)
