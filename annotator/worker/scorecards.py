"""The parts of a `Scorecard`, as the JSON that the dashboard reads."""

from collections import Counter, defaultdict
from typing import Any

from annotator.services.model_labels import PRECISIONS
from annotator.worker.held_out import Sample
from modeling.scoring.certainty import Thresholds, Trial
from modeling.scoring.intervals import estimate_labels
from modeling.scoring.outcomes import Kind, Outcome, compare
from modeling.scoring.tally import Tally
from modeling.types import Prediction


def outcomes(
    sample: Sample, predictions: dict[int, Prediction]
) -> list[tuple[int, Outcome]]:
    return [
        (pk, outcome)
        for pk, truth in sample.truth.items()
        for outcome in compare(truth, predictions[pk].marks)
    ]


def label_rows(
    labels: list[int],
    tally: Tally,
    outcomes: list[tuple[int, Outcome]],
    trained: Counter[int],
) -> list[dict[str, Any]]:
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    taken_for: dict[int, Counter[int]] = defaultdict(Counter)
    for _, outcome in outcomes:
        kinds[outcome.label][outcome.kind] += 1
        if outcome.kind == Kind.WRONG_LABEL and outcome.found:
            taken_for[outcome.label][outcome.found.label] += 1
    return [
        {
            "id": label,
            "trained": trained[label],
            "counts": counts,
            "f1": f1,
            "kinds": kinds[label],
            "taken_for": list(taken_for[label].items()),
        }
        for label, counts, f1 in zip(
            labels, tally.counts().tolist(), estimate_labels(tally), strict=True
        )
    ]


def certainties(sample: Sample, predictions: dict[int, Prediction]) -> dict[str, Any]:
    """For each precision on offer: its thresholds, and the share that passes them."""
    trials = [
        Trial.of(predictions[pk], truth, sample.documents[pk])
        for pk, truth in sample.truth.items()
    ]
    offers = {}
    for percent in PRECISIONS:
        thresholds = Thresholds.to_hold(percent / 100, trials)
        admitted = sum(map(thresholds.admit, predictions.values()))
        share = admitted / max(1, len(predictions))
        offers[str(percent)] = {"thresholds": thresholds, "share": share}
    return {"answers": len(trials), "offers": offers}
