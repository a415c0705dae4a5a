"""Judge spans, with taggers that are each trained on the other folds."""

from collections import Counter
from collections.abc import Sequence

from modeling.learners import make_learner
from modeling.mistakes.classes import PRIOR_SLIPS, Verdicts
from modeling.types import LabelText, Mark, Pool, Prediction, Progress

FOLDS = 3
# A tagger's chances are too low for spans that it has not learnt, and too high for the
# rest, so a span is judged by how often people agree with the tagger at such a chance.
SURE, UNSEEN = 0.9, 0.05


def judge_spans(
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Sequence[Sequence[Mark]],
    encoder: str | None,
    progress: Progress,
) -> Verdicts:
    """For each answer, how probably it is wrong, and what it should then be."""
    predictions = _out_of_fold(pool, labels, answers, encoder, progress)
    chances = [dict(prediction.guesses) for prediction in predictions]
    given: Counter[int] = Counter()
    unseen: Counter[int] = Counter()
    sure: list[bool] = []
    for marks, chance in zip(answers, chances, strict=True):
        given.update(mark.label for mark in marks)
        unseen.update(mark.label for mark in marks if chance.get(mark, 0) < UNSEEN)
        sure += [mark in marks for mark in chance if chance[mark] >= SURE]
    stray = {label: _slip_share(unseen[label], given[label]) for label in given}
    forgotten = _slip_share(sure.count(False), len(sure))
    return [
        _verdict(marks, chance, stray, forgotten)
        for marks, chance in zip(answers, chances, strict=True)
    ]


def _out_of_fold(
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Sequence[Sequence[Mark]],
    encoder: str | None,
    progress: Progress,
) -> list[Prediction]:
    learner = make_learner("spans", pool, encoder=encoder)
    rows = range(len(answers))
    predictions = [Prediction((), ())] * len(rows)
    for fold in range(FOLDS):
        progress(fold, FOLDS)
        others = {row: answers[row] for row in rows if row % FOLDS != fold}
        if tagger := learner.fit(labels, others, seed=fold):
            predictions[fold::FOLDS] = tagger.predict(pool.take(rows[fold::FOLDS]))
    return predictions


def _slip_share(clashes: int, cases: int) -> float:
    """Of the clashes between tagger and person, the share that is the person's slip."""
    clash_rate = (clashes + 1) / (cases + 2)
    return min(0.95, PRIOR_SLIPS / clash_rate)


def _verdict(
    marks: Sequence[Mark],
    chances: dict[Mark, float],
    stray: dict[int, float],
    forgotten: float,
) -> tuple[float, list[Mark]]:
    """Only the likeliest slip is put right: the rest of the answer is kept."""
    doubts = {
        mark: stray[mark.label] * (1 - chances.get(mark, 0))
        for mark in marks
        if chances.get(mark, 0) < UNSEEN
    }
    for mark, chance in chances.items():
        if mark not in marks:
            doubts[mark] = chance * (forgotten if chance >= SURE else forgotten / 2)
    if not doubts:
        return 0.0, list(marks)
    worst = max(doubts, key=doubts.__getitem__)
    rivals = [mark for mark in chances if mark not in marks and _overlap(mark, worst)]
    best = (
        [mark for mark in rivals[:1] if chances[mark] > 0.5]
        if worst in marks
        else [worst]
    )
    kept = [m for m in marks if not any(_overlap(m, other) for other in [worst, *best])]
    return doubts[worst], sorted(kept + best)


def _overlap(one: Mark, other: Mark) -> bool:
    return (one.start or 0) < (other.end or 0) and (other.start or 0) < (one.end or 0)
