"""The deeper tier: fine-tune the encoder, and adopt it only if it validates better."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction

from annotator.models import Project
from annotator.services.batches import take_turn
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.services.labels import label_texts
from annotator.services.testsets import ids_of_test_sets
from annotator.worker.encoders import local_encoder, prune_encoders, store_encoder
from annotator.worker.runs import Run
from annotator.worker.workspace import Workspace
from modeling.learners import fine_tune
from modeling.types import Pool


def tune_encoder(run: Run) -> dict[str, Any]:
    """Always from the original: a tuned encoder has seen the validation labels."""
    project = run.project
    if not project.encoder or not project.wanted_encoder:
        raise Refused("The language model is not ready yet, so there is none to tune.")
    prune_encoders(project)
    test_sets, workspace = ids_of_test_sets(project), Workspace(project)
    answers = workspace.training_answers()
    is_original = project.encoder == project.wanted_encoder
    with TemporaryDirectory(prefix="handful-") as local:
        verdict = fine_tune(
            project.task,
            workspace.pool if is_original else Pool(workspace.pool.passages),
            label_texts(project),
            answers,
            encoder=local_encoder(project.wanted_encoder),
            folder=Path(local),
            seed=len(answers),
            progress=run.step("Teaching the language model your labels"),
        )
        tuned = store_encoder(project, Path(local)) if verdict.better else ""
    with transaction.atomic():
        run.fence()
        take_turn(project)
        if is_overtaken := ids_of_test_sets(project) != test_sets:
            request_job(project, "tune")
        else:
            Project.objects.filter(
                pk=project.pk, wanted_encoder=project.wanted_encoder
            ).update(tuned_encoder=tuned)
            request_job(project, "encode")
    return {
        "adopted": bool(verdict.better) and not is_overtaken,
        "before": float(verdict.before),
        "after": float(verdict.after),
        "answers": len(answers),
    }
