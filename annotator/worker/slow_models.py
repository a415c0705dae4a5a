"""Training the project's model by a method that is too slow for a quick round.

The rounds go on ranking the queue with the default learner, and each asks for this job.
Requests fold into one, so the model is never more than one training behind.
"""

import time
from typing import Any

from django.db import transaction

from annotator.models import ModelVersion
from annotator.services.batches import take_turn
from annotator.services.curves import hours_worked
from annotator.services.files import delete_folder
from annotator.services.jobs import request_job
from annotator.services.labels import label_texts
from annotator.services.methods import slow_method
from annotator.services.testsets import ids_of_test_sets
from annotator.worker.rounds import digest_of, training_answers
from annotator.worker.runs import Run
from annotator.worker.versions import add_version, prune_models, store_model
from annotator.worker.workspace import workspace_of


def fit_slow_model(run: Run) -> dict[str, Any]:
    started, project = time.monotonic(), run.project
    if not (method := slow_method(project)):
        return {"version": None}
    run.step("Preparing")
    test_sets, workspace = ids_of_test_sets(project), workspace_of(project)
    labels, answers = label_texts(project), training_answers(project, workspace)
    digest, seed = digest_of(project, labels, answers, method)
    newest = project.versions.order_by("-number").first()
    if newest and newest.inputs_digest == digest:
        return {"version": newest.number}
    hours = hours_worked(project)
    learner = workspace.learner(method)  # It keeps the texts that it has generated.
    progress = run.step(f"{method.title:.150}")
    if not (model := learner.fit(labels, answers, seed=seed, progress=progress)):
        return {"version": None}
    version = ModelVersion(
        project=project,
        folder=store_model(project, model),
        encoder=workspace.encoder,
        method=method.to_json(),
        seed=seed,
        trained_on=len(answers),
        inputs_digest=digest,
        hours_worked=hours,
        seconds=time.monotonic() - started,
    )
    try:
        with transaction.atomic():
            run.fence()  # A change of method cancels this job.
            take_turn(project)
            still_there = {label.id for label in label_texts(project)}
            is_outdated = any(label.id not in still_there for label in labels)
            if is_outdated or ids_of_test_sets(project) != test_sets:
                request_job(project, "fit")
            else:
                add_version(version)
                request_job(project, "score")
    finally:
        if not project.versions.filter(folder=version.folder).exists():
            delete_folder(version.folder)
    prune_models(project)
    return {"version": version.number}
