"""The quick round: retrain on the answers so far, and rank what to label next."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import Answer, ModelVersion, Passage, Project, Scorecard, Side
from annotator.services.catalogue import ids_of
from annotator.services.encoders import tune_if_due
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.services.known_answers import disguise_if_due
from annotator.services.methods import is_left_to_job, quick_method, slow_method
from annotator.services.mistakes import search_if_due
from annotator.services.prepared import Prepared, Slot
from annotator.services.ranking import Ranking
from annotator.services.sent_back import Queue, sent_back_first
from annotator.worker.passages import IDS_AT_ONCE
from annotator.worker.runs import Run
from annotator.worker.scoring import score_after_round
from annotator.worker.steering import steer, with_assigned
from annotator.worker.training import Training, seed_of
from annotator.worker.versions import add_version, pinned_model, prune_models
from annotator.worker.workspace import Workspace
from modeling.loop import run_round
from modeling.types import Answers, Model, Rows

MIN_QUEUE = 100


def run_quick_round(run: Run) -> dict[str, Any]:
    project = run.project
    run.step("Preparing")
    training = Training(project)
    workspace, answers = training.workspace, training.answers
    if not workspace.ids:
        Scorecard.objects.filter(project=project).delete()  # Its import was undone.
        return {"version": None}
    method = quick_method(project)
    seed = seed_of(digest := training.digest(method))
    candidates = _candidates(project, workspace)

    model, rows = run_round(
        workspace.learner(method),
        training.labels,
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
        with training.stored(model, method, digest) as version:
            _publish(run, training, queue, new=version)
    else:
        _publish(run, training, queue, new=None)
    score_after_round(run, workspace)
    if slow_method(project):
        request_job(project, "fit")
    prune_models(project)
    search_if_due(project, len(answers))
    disguise_if_due(project, len(answers))
    tune_if_due(project, len(answers))
    return {"version": version.number if model and version else None}


def _candidates(project: Project, workspace: Workspace) -> Rows:
    """What one person skipped goes to the others last, once nothing is ranked."""
    skips = Answer.objects.current().filter(project=project, skipped=True)
    wanted = [
        pk for some in batched(workspace.ids, IDS_AT_ONCE) for pk in _open_to_all(some)
    ]
    skipped = ids_of(skips, "passage")
    return np.flatnonzero(np.isin(workspace.ids, np.setdiff1d(wanted, skipped)))


@Prepared
def _open_to_all(ids: Slot) -> QuerySet[Passage, int]:
    wanted = Passage.objects.filter(side=Side.POOL, missing__gt=0, assignee=None)
    return wanted.filter(pk__in=ids).values_list("pk", flat=True)


def _with_predictions(model: Model | None, workspace: Workspace, rows: Rows) -> Queue:
    ids = [workspace.ids[row] for row in rows]
    if model is None or not ids:
        return [(pk, None) for pk in ids]
    return list(zip(ids, model.predict(workspace.pool.take(rows)), strict=True))


def _is_one_class(project: Project, answers: Answers) -> bool:
    outcomes = {tuple(marks) for marks in answers.values()}
    return project.task != "spans" and len(outcomes) == 1


def _publish(
    run: Run, training: Training, queue: Queue, *, new: ModelVersion | None
) -> None:
    project = run.project
    ranking = Ranking(project, queue)
    one_class = _is_one_class(project, training.answers)
    with transaction.atomic():
        run.fence()
        Project.objects.filter(pk=project.pk).update(needs_second_label=one_class)
        if training.is_overtaken():
            raise Refused("The test set changed meanwhile, so it must train again.")
        if new:
            add_version(new)
        ranking.publish()
