"""The slow job that looks for wrong labels among the training answers."""

from typing import Any

from django.db import transaction

from annotator.models import Answer, Suspect
from annotator.services.finals import training_passages
from annotator.services.labels import label_texts, offered_ids
from annotator.worker.answered import answered_passages
from annotator.worker.runs import Run
from modeling.mistakes.ranking import rank_mistakes

LEAST_SCORE = 0.5
MOST_SUSPECTS = 1000


def find_mistakes(run: Run) -> dict[str, Any]:
    """Never reserved answers: mending just the disputed ones would flatter scores."""
    project = run.project
    # Read first, so that an answer which changes meanwhile is never taken as judged.
    finals = dict(training_passages(project).values_list("pk", "final"))
    ids, pool, answers, encoder = answered_passages(run)
    doubts = rank_mistakes(
        project.task,
        pool,
        label_texts(project),
        answers,
        encoder=encoder,
        progress=run.step("Judging each answer without it"),
    )
    suspects = [
        Suspect(
            project=project,
            passage_id=pk,
            answer_id=finals[pk],
            score=score,
            marks=marks,
        )
        for row, score, marks in doubts[:MOST_SUSPECTS]
        if score >= LEAST_SCORE and (pk := ids[row]) in finals
    ]
    with transaction.atomic():
        run.fence()
        judged = Answer.objects.filter(pk__in=[s.answer_id for s in suspects])
        remaining = set(judged.values_list("pk", flat=True))
        offered = offered_ids(project)
        project.suspects.all().delete()
        Suspect.objects.bulk_create(
            suspect
            for suspect in suspects
            if suspect.answer_id in remaining
            and all(mark.label in offered for mark in suspect.suggested)
        )
    return {"answers": len(answers), "encoder": project.encoder}
