"""The quick round: retrain on the answers so far, and rank what to label next."""

import hashlib
import time
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import Answer, ModelVersion, Passage, Project, Scorecard, Side
from annotator.services.catalogue import ids_of
from annotator.services.curves import hours_worked
from annotator.services.encoders import tune_if_due
from annotator.services.errors import Refused
from annotator.services.files import delete_folder
from annotator.services.finals import final_marks
from annotator.services.jobs import request_job
from annotator.services.known_answers import disguise_if_due
from annotator.services.labels import label_texts
from annotator.services.methods import is_left_to_job, quick_method, slow_method
from annotator.services.mistakes import search_if_due
from annotator.services.prepared import Prepared, Slot
from annotator.services.ranking import Ranking
from annotator.services.sent_back import sent_back_first
from annotator.services.testsets import ids_of_test_sets
from annotator.worker.passages import IDS_AT_ONCE
from annotator.worker.runs import Run
from annotator.worker.scoring import score_after_round
from annotator.worker.searching import steer
from annotator.worker.team import with_assigned
from annotator.worker.versions import (
    add_version,
    pinned_model,
    prune_models,
    store_model,
)
from annotator.worker.working_sample import learnt_passages
from annotator.worker.workspace import Workspace, contents_of, workspace_of
from modeling.loop import run_round
from modeling.methods import Method
from modeling.types import Answers, LabelText, Model, Prediction, Rows

MIN_QUEUE = 100


def run_quick_round(run: Run) -> dict[str, Any]:
    started = time.monotonic()
    project = run.project
    run.step("Preparing")
    test_sets, workspace = ids_of_test_sets(project), workspace_of(project)
    if not workspace.ids:
        Scorecard.objects.filter(project=project).delete()  # Its import was undone.
        return {"version": None}
    labels = label_texts(project)
    answers = training_answers(project, workspace)
    method = quick_method(project)
    digest, seed = digest_of(project, labels, answers, method)
    candidates = _candidates(project, workspace)

    model, rows = run_round(
        workspace.learner(method),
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
    stays = version and (version.inputs_digest == digest or is_left_to_job(version))
    if model and not stays:
        version = ModelVersion(
            project=project,
            folder=store_model(project, model),
            encoder=workspace.encoder,
            method=method.to_json(),
            seed=seed,
            trained_on=len(answers),
            inputs_digest=digest,
            hours_worked=hours_worked(project),
            seconds=time.monotonic() - started,
        )
    one_class = _is_one_class(project, answers)
    _publish(run, version, queue, one_class=one_class, test_sets=test_sets)
    score_after_round(run, workspace)
    if slow_method(project):
        request_job(project, "fit")
    prune_models(project)
    search_if_due(project, len(answers))
    disguise_if_due(project, len(answers))
    tune_if_due(project, len(answers))
    return {"version": version.number if model and version else None}


def digest_of(
    project: Project, labels: list[LabelText], answers: Answers, method: Method
) -> tuple[str, int]:
    """The same inputs give the same digest, and with it the same seed."""
    inputs = (contents_of(project), labels, sorted(answers.items()))
    described = repr((*inputs, *method.to_json().items()))
    digest = hashlib.sha256(described.encode()).hexdigest()
    return digest, int(digest[:7], 16)


def training_answers(project: Project, workspace: Workspace) -> Answers:
    finals = final_marks(learnt_passages(project))
    rows = workspace.rows
    return {rows[pk]: marks for pk, marks in finals.items() if pk in rows}


def _candidates(project: Project, workspace: Workspace) -> Rows:
    """What one person skipped goes to the others last, once nothing is ranked."""
    skips = Answer.objects.current().filter(project=project, skipped=True)
    wanted = [
        pk
        for some in batched(workspace.ids, IDS_AT_ONCE)
        for pk in _open_to_all(list(some))
    ]
    skipped = ids_of(skips, "passage")
    return np.flatnonzero(np.isin(workspace.ids, np.setdiff1d(wanted, skipped)))


@Prepared
def _open_to_all(ids: Slot) -> QuerySet[Passage, int]:
    wanted = Passage.objects.filter(side=Side.POOL, missing__gt=0, assignee=None)
    return wanted.filter(pk__in=ids).values_list("pk", flat=True)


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
    test_sets: set[int],
) -> None:
    project = run.project
    new = version if version and version.pk is None else None
    ranking = Ranking(project, queue)
    try:
        with transaction.atomic():
            run.fence()
            Project.objects.filter(pk=project.pk).update(needs_second_label=one_class)
            if ids_of_test_sets(project) != test_sets:
                raise Refused("The test set changed meanwhile, so it must train again.")
            if new:
                add_version(new)
            ranking.publish()
    except BaseException:
        if new:
            delete_folder(new.folder)
        raise
