from collections.abc import Sequence
from typing import NamedTuple

from modeling.mistakes.classes import judge_labels
from modeling.mistakes.spans import judge_spans
from modeling.types import (
    Answers,
    LabelText,
    Mark,
    Pool,
    Progress,
    Task,
    ignore_progress,
    with_known_labels,
)

FEWEST_ANSWERS = 10


class Doubt(NamedTuple):
    row: int
    score: float  # How probably the answer is wrong.
    suggested: list[Mark]


def rank_mistakes(
    task: Task,
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Answers,
    *,
    encoder: str | None,
    progress: Progress = ignore_progress,
) -> list[Doubt]:
    """The likeliest mistake first. Answers with other labels are not judged."""
    rows = sorted(with_known_labels(answers, labels))
    if len(rows) < FEWEST_ANSWERS:
        return []
    answered, given = pool.take(rows), [answers[row] for row in rows]
    if task == "spans":
        verdicts = judge_spans(answered, labels, given, encoder, progress)
    else:
        verdicts = judge_labels(answered, given, exclusive=task == "classify")
    doubts = [Doubt(row, *verdict) for row, verdict in zip(rows, verdicts, strict=True)]
    return sorted(doubts, key=lambda doubt: -doubt.score)
