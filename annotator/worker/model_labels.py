"""The job in which the model labels what it is sure enough of."""

from typing import Any

from django.db import transaction

from annotator.formats.export import batched
from annotator.models import Answer, AnswerMark, Passage, Project, Source
from annotator.services import model_labels
from annotator.worker.held_out import pool_for
from annotator.worker.runs import Run
from annotator.worker.versions import open_model
from annotator.worker.workspace import workspace_of
from modeling.types import Mark

CHUNK = 1000


def label_the_rest(run: Run) -> dict[str, Any]:
    project = run.project
    version, thresholds = model_labels.terms_for(project, run.job.options["percent"])
    model, workspace = open_model(version), workspace_of(project)
    with transaction.atomic():  # Earlier ones were held to another model or precision.
        run.fence()
        model_labels.answers_of_the_model(project).supersede()
    todo = sorted(model_labels.the_rest(project).values_list("pk", flat=True))
    progress = run.step("Labelling")
    labelled = 0
    for number, ids in enumerate(batched(todo, CHUNK)):
        progress(number * CHUNK, len(todo))
        predictions = model.predict(pool_for(version, workspace, ids))
        sure = {
            pk: prediction.marks
            for pk, prediction in zip(ids, predictions, strict=True)
            if thresholds.admit(prediction)
        }
        with transaction.atomic():
            run.fence()
            labelled += _store(project, sure)
    return {"labelled": labelled, "model": version.number}


def _store(project: Project, sure: dict[int, tuple[Mark, ...]]) -> int:
    """People may have answered a passage, or removed a label, in the meantime."""
    labels = set(project.labels.filter(retired=False).values_list("pk", flat=True))
    still_open = Passage.objects.filter(pk__in=sure, final=None)
    answers = Answer.objects.bulk_create(
        Answer(project=project, passage_id=pk, source=Source.MODEL)
        for pk in still_open.values_list("pk", flat=True)
        if all(mark.label in labels for mark in sure[pk])
    )
    AnswerMark.objects.bulk_create(
        AnswerMark(answer=answer, label_id=label, start=start, end=end)
        for answer in answers
        for label, start, end in sure[answer.passage_id]
    )
    return len(answers)
