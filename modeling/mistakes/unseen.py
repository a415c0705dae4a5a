"""Predict answered passages, each with a model that was trained without it."""

from collections.abc import Sequence

from modeling.learners import make_learner
from modeling.search import fold
from modeling.types import Answers, LabelText, Pool, Prediction, Progress, Task

MOST_FOLDS = 3
# A model that lacks so few of the answers is as good as the one that has all.
SPARE_SHARE = 0.1


def predict_unseen(
    task: Task,
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Answers,
    rows: Sequence[int],
    *,
    encoder: str | None,
    progress: Progress,
) -> dict[int, Prediction]:
    """Copies of a text are left out with it. A row is missing if too little is left."""
    if not rows:
        return {}
    texts = [fold(passage.text) for passage in pool.passages]
    folds = 1 if len(rows) <= SPARE_SHARE * len(answers) else MOST_FOLDS
    distinct = dict.fromkeys(texts[row] for row in rows)
    fold_of = {text: place % folds for place, text in enumerate(distinct)}
    learner = make_learner(task, pool, encoder=encoder)
    predictions: dict[int, Prediction] = {}
    for number in range(min(folds, len(distinct))):
        progress(number, folds)
        others = {r: answers[r] for r in answers if fold_of.get(texts[r]) != number}
        if model := learner.fit(labels, others, seed=number):
            unseen = [row for row in rows if fold_of[texts[row]] == number]
            found = model.predict(pool.take(unseen))
            predictions.update(zip(unseen, found, strict=True))
    return predictions
