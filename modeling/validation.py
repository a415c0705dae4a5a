"""Whether a fine-tuned encoder beats its original, on held-out training answers."""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np

from modeling.metrics import Counts, Scores
from modeling.types import Answers, Passage, Verdict

HELD_OUT_ONE_IN = 5
RESAMPLES = 200
UNTRIED = Verdict(better=False, before=0.0, after=0.0)


def hold_out(passages: Sequence[Passage], answers: Answers) -> tuple[Answers, Answers]:
    """Return those to train on, and the others. By hash, so copies stay together."""
    held_out = {
        row: marks
        for row, marks in answers.items()
        if crc32(passages[row].text.encode()) % HELD_OUT_ONE_IN == 0
    }
    return {row: answers[row] for row in answers if row not in held_out}, held_out


def judge(
    before: Counts,
    after: Counts,
    score: Callable[[Counts], Scores],
    resamples: Counts,
    *,
    share_of_wins: float,
) -> Verdict:
    """Better means better on that share of the resamples, not by the luck of a few.

    before, after: (passages, labels, 3). resamples: (RESAMPLES, passages), how often
    each passage is drawn.
    """
    old, new = (score(np.tensordot(resamples, each, 1)) for each in (before, after))
    return Verdict(
        bool((new > old).mean() >= share_of_wins),
        *(float(score(each.sum(axis=0))) for each in (before, after)),
    )
