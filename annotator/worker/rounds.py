"""The quick round: retrain on the answers so far, and rank what to label next."""

import hashlib
import time
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max

from annotator.models import Answer, ModelVersion, Project, Scorecard, Side
from annotator.services.curves import hours_worked, place_on_curve
from annotator.services.encoders import tune_if_due
from annotator.services.files import delete_folder
from annotator.services.finals import final_marks, labelled_passages
from annotator.services.labels import label_texts
from annotator.services.leases import open_passages, publish_queue
from annotator.services.mistakes import search_if_due
from annotator.services.sent_back import sent_back_first
from annotator.worker.runs import Run
from annotator.worker.scoring import score_after_round
from annotator.worker.searching import steer
from annotator.worker.team import with_assigned
from annotator.worker.versions import pinned_model, prune_models, store_model
from annotator.worker.workspace import Workspace, contents_of, workspace_of
from modeling.loop import run_round
from modeling.types import Answers, Model, Prediction, Rows

MIN_QUEUE = 100


def run_quick_round(run: Run) -> dict[str, Any]:
    started = time.monotonic()
    project = run.project
    run.step("Preparing")
    workspace = workspace_of(project)
    if not workspace.ids:
        Scorecard.objects.filter(project=project).delete()  # Its import was undone.
        return {"version": None}
    labels = label_texts(project)
    answers = training_answers(project, workspace)
    inputs = repr((contents_of(project), labels, sorted(answers.items())))
    digest = hashlib.sha256(inputs.encode()).hexdigest()
    seed = int(digest[:7], 16)
    candidates = _candidates(project, workspace)

    model, rows = run_round(
        workspace.learner,
        labels,
        answers,
        candidates,
        count=max(MIN_QUEUE, 3 * project.batch_size * project.memberships.count()),
        seed=seed,
        progress=run.step("Learning"),
    )
    run.step("Ranking the queue")
    if model:
        rows = steer(
            project,
            workspace,
            model,
            answers,
            candidates=candidates,
            ranked=rows,
            seed=seed,
        )
    rows = with_assigned(project, workspace, rows)
    queue = _with_predictions(pinned_model(project) or model, workspace, rows)
    queue = sent_back_first(project, queue)
    version = project.versions.order_by("-number").first()
    if model and (version is None or version.inputs_digest != digest):
        version = ModelVersion(
            project=project,
            folder=store_model(project, model),
            encoder=workspace.encoder,
            seed=seed,
            trained_on=len(answers),
            inputs_digest=digest,
            hours_worked=hours_worked(project),
            seconds=time.monotonic() - started,
        )
    _publish(run, version, queue, one_class=_is_one_class(project, answers))
    score_after_round(run, workspace)
    prune_models(project)
    search_if_due(project, len(answers))
    tune_if_due(project, len(answers))
    return {"version": version.number if model and version else None}


def training_answers(project: Project, workspace: Workspace) -> Answers:
    finals = final_marks(labelled_passages(project).filter(side=Side.POOL))
    rows = workspace.rows
    return {rows[pk]: marks for pk, marks in finals.items() if pk in rows}


def _candidates(project: Project, workspace: Workspace) -> Rows:
    """What one person skipped goes to the others last, once nothing is ranked."""
    skips = Answer.objects.current().filter(project=project, skipped=True)
    wanted = (
        open_passages(project)
        .filter(side=Side.POOL, assignee=None)
        .exclude(pk__in=skips.values("passage"))
        .values_list("pk", flat=True)
    )
    return np.flatnonzero(np.isin(workspace.ids, list(wanted)))


def _with_predictions(
    model: Model | None, workspace: Workspace, rows: Rows
) -> list[tuple[int, Prediction | None]]:
    ids = [workspace.ids[row] for row in rows]
    if model is None or not ids:
        return [(pk, None) for pk in ids]
    return list(zip(ids, model.predict(workspace.pool.take(rows)), strict=True))


def _is_one_class(project: Project, answers: Answers) -> bool:
    outcomes = {tuple(marks) for marks in answers.values()}
    return project.task != "spans" and len(outcomes) == 1


def _publish(
    run: Run,
    version: ModelVersion | None,
    queue: list[tuple[int, Prediction | None]],
    *,
    one_class: bool,
) -> None:
    project = run.project
    new = version if version and version.pk is None else None
    try:
        with transaction.atomic():
            run.fence()
            Project.objects.filter(pk=project.pk).update(needs_second_label=one_class)
            if new:
                last = project.versions.aggregate(last=Max("number", default=0))["last"]
                new.number = last + 1
                place_on_curve(new)
                new.save()
            publish_queue(project, queue)
    except BaseException:
        if new:
            delete_folder(new.folder)
        raise
