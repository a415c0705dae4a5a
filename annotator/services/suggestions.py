"""What is proposed for a leased passage."""

from collections.abc import Container
from typing import Any

from django.db.models import QuerySet

from annotator.models import Lease, Offer, Side
from annotator.services import rows
from annotator.services.prepared import Prepared, Slot
from annotator.services.span_suggestions import suggest_spans
from modeling.types import Guess, Mark, Prediction


def to_json(prediction: Prediction) -> dict[str, Any]:
    return {
        "marks": [list(mark) for mark in prediction.marks],
        "guesses": [[*mark, round(sure, 4)] for mark, sure in prediction.guesses],
    }


def show_suggestion(lease: Lease) -> Prediction | None:
    """What to put before the lease's holder. Their answer will record just this."""
    passage, predicted = lease.passage, suggestion_for(lease)
    if passage.project.task != "spans" or passage.side != Side.POOL:
        return predicted
    marks = suggest_spans(
        passage.project,
        lease.holder_id,
        passage.item.text,
        [(passage.start, passage.end)],
        predicted=predicted.marks if predicted else (),
        apart_from=[passage.pk],
    )
    shown = None
    if marks or predicted:
        shown = Prediction(tuple(marks), predicted.guesses if predicted else ())
    for offer in offer_of(passage, lease.holder_id):
        rows.update(offer, suggestion=to_json(shown) if shown else None)
    return shown


@Prepared
def offer_of(passage: Slot, user: Slot) -> QuerySet[Offer]:
    return Offer.objects.filter(passage=passage, user=user)


def suggestion_for(lease: Lease) -> Prediction | None:
    """The model's. None on a reserved passage: a hint there would flatter its score."""
    if lease.passage.side != Side.POOL or lease.prediction is None:
        return None
    return Prediction(
        tuple(Mark(*mark) for mark in lease.prediction["marks"]),
        tuple(Guess(Mark(*mark), sure) for *mark, sure in lease.prediction["guesses"]),
    )


def among(labels: Container[int], prediction: Prediction) -> Prediction | None:
    """Leave out the labels that have gone since the model was trained.

    If they were all that it said, there is no suggestion, and not "nothing applies".
    """
    marks = tuple(mark for mark in prediction.marks if mark.label in labels)
    guesses = tuple(g for g in prediction.guesses if g.mark.label in labels)
    return Prediction(marks, guesses) if marks or not prediction.marks else None
