"""Training the project's model by a method that is too slow for a quick round.

The rounds go on ranking the queue with the default learner, and each asks for this job.
Requests fold into one, so the model is never more than one training behind.
"""

from typing import Any

from django.db import transaction

from annotator.services.batches import take_turn
from annotator.services.jobs import request_job
from annotator.services.labels import label_texts
from annotator.services.methods import slow_method
from annotator.worker.runs import Run
from annotator.worker.training import Training, seed_of
from annotator.worker.versions import add_version, prune_models


def fit_slow_model(run: Run) -> dict[str, Any]:
    project = run.project
    run.step("Preparing")
    training = Training(project)
    if not (method := slow_method(project)):
        return {"version": None}
    digest, newest = training.digest(method), project.versions.order_by("number").last()
    if newest and newest.inputs_digest == digest:
        return {"version": newest.number}
    # The workspace's learner keeps the texts that it has generated.
    model = training.workspace.learner(method).fit(
        training.labels,
        training.answers,
        seed=seed_of(digest),
        progress=run.step(f"{method.title:.150}"),
    )
    if not model:
        return {"version": None}
    with training.stored(model, method, digest) as version, transaction.atomic():
        run.fence()  # A change of method cancels this job.
        take_turn(project)
        still_there = {label.id for label in label_texts(project)}
        is_outdated = any(label.id not in still_there for label in training.labels)
        if is_outdated or training.is_overtaken():
            request_job(project, "fit")
        else:
            add_version(version)
            request_job(project, "score")
    prune_models(project)
    return {"version": version.number}
