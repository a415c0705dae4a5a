"""One round of active learning. The worker and the simulation both run this."""

from collections.abc import Sequence
from typing import NamedTuple

from modeling.types import (
    Answers,
    LabelText,
    Learner,
    Model,
    Progress,
    Rows,
    ignore_progress,
)


class Round(NamedTuple):
    model: Model | None  # None while there is too little to learn from.
    queue: Rows  # Most useful first.


def run_round(
    learner: Learner,
    labels: Sequence[LabelText],
    answers: Answers,
    candidates: Rows,
    *,
    count: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> Round:
    """Fit a model to the answers, then choose `count` candidates to label next."""
    model = learner.fit(labels, answers, seed=seed, progress=progress)
    queue = learner.choose(model, answers, candidates, count=count, seed=seed)
    return Round(model, queue)
