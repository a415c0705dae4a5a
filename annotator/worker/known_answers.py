"""The slow job that makes known-answer items look like any other."""

from django.db import transaction

from annotator.models import KnownAnswer
from annotator.services.known_answers import needing_suggestions
from annotator.services.labels import label_texts
from annotator.services.suggestions import to_json
from annotator.worker.answered import answered_passages
from annotator.worker.runs import Run
from modeling.mistakes.unseen import predict_unseen


def suggest_for_known_answers(run: Run) -> dict[str, int]:
    """The model in use has learnt their labels, so it would give them away."""
    project = run.project
    known = dict(needing_suggestions(project).values_list("passage", "pk"))
    ids, pool, answers, encoder = answered_passages(run)
    predictions = predict_unseen(
        project.task,
        pool,
        label_texts(project),
        answers,
        [row for row, pk in enumerate(ids) if pk in known],
        encoder=encoder,
        progress=run.step("Predicting each without its label"),
    )
    rows = [
        KnownAnswer(pk=known[ids[row]], prediction=to_json(prediction))
        for row, prediction in predictions.items()
    ]
    with transaction.atomic():
        run.fence()
        KnownAnswer.objects.bulk_update(rows, ["prediction"], batch_size=200)
    return {"answers": len(answers)}
