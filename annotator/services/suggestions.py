"""What the model proposes for a leased passage."""

from collections.abc import Container
from typing import Any

from annotator.models import Lease, Side
from modeling.types import Guess, Mark, Prediction


def to_json(prediction: Prediction) -> dict[str, Any]:
    return {
        "marks": [list(mark) for mark in prediction.marks],
        "guesses": [[*mark, round(sure, 4)] for mark, sure in prediction.guesses],
    }


def suggestion_for(lease: Lease) -> Prediction | None:
    """None on a reserved passage: a hint there would flatter the model's score."""
    if lease.passage.side != Side.POOL or lease.prediction is None:
        return None
    return Prediction(
        tuple(Mark(*mark) for mark in lease.prediction["marks"]),
        tuple(Guess(Mark(*mark), sure) for *mark, sure in lease.prediction["guesses"]),
    )


def among(labels: Container[int], prediction: Prediction) -> Prediction:
    """Leave out the labels that have gone since the model was trained."""
    return Prediction(
        tuple(mark for mark in prediction.marks if mark.label in labels),
        tuple(guess for guess in prediction.guesses if guess.mark.label in labels),
    )
