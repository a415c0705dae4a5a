import json
from argparse import ArgumentParser
from typing import Any

from annotator.management.accuracies import describe_gains
from annotator.management.base import HandfulCommand
from annotator.management.progress import step_bar
from annotator.models import Pretraining, Project
from annotator.services import experiments, pretraining
from annotator.services.errors import Refused
from annotator.services.projects import project_named
from annotator.worker.runs import run_here


class Command(HandfulCommand):
    help = "Teach the language model a project's own texts, with no labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="PROJECT")
        parser.add_argument(
            "--from-scratch",
            action="store_true",
            help="start a small model with its own tokenizer",
        )
        parser.add_argument(
            "--next-sentence",
            action="store_true",
            help="also learn whether one sentence follows another",
        )
        parser.add_argument(
            "--steps", type=int, help="by default, by the amount of text"
        )
        parser.add_argument(
            "--resume", action="store_true", help="go on from the last checkpoint"
        )
        parser.add_argument(
            "--use", action="store_true", help="make the result the project's encoder"
        )
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, name: str, **options: Any) -> None:
        project = project_named(name)
        plan = {key: options[key] for key in ("from_scratch", "next_sentence", "steps")}
        if not options["resume"]:
            _refuse_if_under_way(project)
            work = pretraining.plan_pretraining(project, **plan)
        elif any(plan.values()):
            raise Refused("--resume keeps the options that it was started with.")
        else:
            work = _reopened(project)
        with step_bar() as watcher:
            run_here(project, work.KIND, subject=work.pk, watcher=watcher)
        work.refresh_from_db()
        if not (work.before and work.after):
            raise Refused("It was cancelled. `--resume` goes on from its checkpoint.")
        if options["use"]:
            pretraining.switch_encoder(project, work.encoder, by=None)
            self.stderr.write("It takes over once the texts are encoded again.")
        if options["json"]:
            result = {"steps": work.steps, "before": work.before, "after": work.after}
            self.stdout.write(json.dumps(result))
        else:
            self.stdout.write(describe_gains(work.before, work.after))


def _refuse_if_under_way(project: Project) -> None:
    try:
        experiments.refuse_if_active(pretraining.latest_pretraining(project))
    except Refused as refusal:
        raise Refused(f"{refusal} If it was killed, `--resume` goes on.") from None


def _reopened(project: Project) -> Pretraining:
    work = pretraining.latest_pretraining(project)
    if work is None or work.finished_at:
        raise Refused(f"“{project}” has no unfinished pretraining to resume.")
    experiments.reopen(work)
    return work
