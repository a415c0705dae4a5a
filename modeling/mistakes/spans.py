"""Judge spans, with taggers that are each trained on the other folds."""

from collections import Counter
from collections.abc import Iterable, Sequence

from modeling.mistakes.classes import Verdicts
from modeling.mistakes.unseen import predict_unseen
from modeling.types import Guess, LabelText, Mark, Pool, Progress

# Against a person, a tagger is right half of the time only once its odds are these.
# About where a span ends, it is right far less often.
EVEN_ODDS, EVEN_ODDS_ON_EDGES = 60, 1000
# The share of spans that people mark by mistake. Where the tagger sees nothing in many
# more of a label's spans than that, it is the tagger that is weak.
STRAY_SHARE, MOST_FOR_A_STRAY = 0.015, 0.6


def judge_spans(
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Sequence[Sequence[Mark]],
    encoder: str | None,
    progress: Progress,
) -> Verdicts:
    """For each answer, how probably it is wrong, and what it should then be."""
    rows, by_row = range(len(answers)), dict(enumerate(answers))
    predictions = predict_unseen(
        "spans", pool, labels, by_row, rows, encoder=encoder, progress=progress
    )
    guesses = [predictions[row].guesses if row in predictions else () for row in rows]
    unseen = list(map(_unseen, answers, guesses))
    given, missed = _by_label(answers), _by_label(unseen)
    stray = {
        label: min(MOST_FOR_A_STRAY, STRAY_SHARE * given[label] / missed[label])
        for label in missed
    }
    verdicts = []
    for marks, found, strays in zip(answers, guesses, unseen, strict=True):
        mends = [_replace(marks, guess) for guess in found if guess.mark not in marks]
        mends += [(stray[m.label], [k for k in marks if k != m]) for m in strays]
        # Only the likeliest slip is put right: the rest of the answer is kept.
        verdicts.append(max(mends, default=(0.0, list(marks))))
    return verdicts


def _replace(marks: Sequence[Mark], guess: Guess) -> tuple[float, list[Mark]]:
    """How probably the guess beats the spans it overlaps, and the answer with it."""
    mark, chance = guess
    rivals = [other for other in marks if mark.overlaps(other)]
    same_edges = all(other[1:] == mark[1:] for other in rivals)
    even = EVEN_ODDS if same_edges else EVEN_ODDS_ON_EDGES
    kept = [other for other in marks if other not in rivals]
    return chance / (chance + even * max(0, 1 - chance)), sorted([*kept, mark])


def _unseen(marks: Sequence[Mark], guesses: Sequence[Guess]) -> list[Mark]:
    return [m for m in marks if not any(m.overlaps(guess.mark) for guess in guesses)]


def _by_label(answers: Iterable[Sequence[Mark]]) -> Counter[int]:
    return Counter(mark.label for marks in answers for mark in marks)
