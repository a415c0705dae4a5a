"""Scores with 95% intervals, or none while the sample is too small for one."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.metrics import precision_recall_f1
from modeling.scoring.macro import can_average, draw_macro
from modeling.scoring.resampling import TINY, Draws, Resamples
from modeling.scoring.tally import Tally

MACRO = ["macro_precision", "macro_recall", "macro_f1"]
MICRO = ["micro_precision", "micro_recall", "micro_f1"]
MIN_PASSAGES = 20
MIN_DOCUMENTS = 8
MIN_MARKS = 20
MIN_EXAMPLES_OF_A_LABEL = 5
MOST_NEVER_SAID = 0.05  # Of the labels. One that the model never gave has no precision.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Draws) -> "Estimate":
        value = float(draws[0])
        low, high = np.quantile(draws[1:], [0.025, 0.975]).tolist()
        return cls(*(round(x, 4) for x in (value, min(low, value), max(high, value))))

    @property
    def width(self) -> float:
        return self.high - self.low


def is_enough(tally: Tally) -> bool:
    right, _, missed = tally.counts().sum(axis=0)
    return bool(
        tally.answered.sum() >= MIN_PASSAGES
        and tally.count_documents() >= MIN_DOCUMENTS
        and right + missed >= MIN_MARKS
    )


def draw_scores(tally: Tally, uses: NDArray[np.integer]) -> dict[str, Draws]:
    """Each score that the sample can support: its estimate, then its resamples.

    `uses`: (labels,) how many answers give each label, training ones included.
    """
    if not is_enough(tally):
        return {}
    rng = np.random.default_rng(0)
    sums = Resamples.of(tally, rng)
    totals = np.stack([sums.right, sums.spurious, sums.missed], axis=-1).sum(axis=1)
    luck = _luck(sums)
    micro = precision_recall_f1(_with_unseen_passage(totals, tally, rng))
    scores = {
        name: _without_luck(draws, luck)
        for name, draws in zip(MICRO, micro, strict=True)
    }
    if can_average(sums, uses, passages=len(tally.answered)):
        plain = plain_scores(tally)
        for name, draws in zip(MACRO, draw_macro(sums, uses, rng), strict=True):
            # The plain average stands unless the draws show it to be biased.
            draws[0] = np.clip(plain[name], *np.quantile(draws[1:], [0.4, 0.6]))
            scores[name] = draws
        if (sums.usual_said[0] == 0).mean(where=uses > 0) > MOST_NEVER_SAID:
            del scores["macro_precision"]
    documents = max(3, tally.effective_documents())
    return {name: _widened(draws, documents) for name, draws in scores.items()}


def plain_scores(tally: Tally) -> dict[str, float]:
    """The textbook scores of the answered passages, with no correction."""
    counts = tally.counts()
    occurs = counts[:, 0] + counts[:, 2] > 0
    macro = [scores.mean(where=occurs) for scores in precision_recall_f1(counts)]
    micro = precision_recall_f1(counts.sum(axis=0))
    return dict(zip(MACRO + MICRO, map(float, [*macro, *micro]), strict=True))


def estimate_labels(tally: Tally) -> list[Estimate | None]:
    """Each label's F1 from its own examples alone; None if it has too few."""
    if not tally.answered.any():
        return [None] * tally.right.shape[1]
    rng = np.random.default_rng(0)
    sums = Resamples.of(tally, rng)
    counts = np.stack([sums.right, sums.spurious, sums.missed], axis=-1)
    counts[1:] += rng.gamma(0.5, size=counts[1:].shape)
    _, _, f1 = precision_recall_f1(counts)
    examples = sums.right[0] + sums.missed[0]
    return [
        Estimate.of(draws) if count >= MIN_EXAMPLES_OF_A_LABEL else None
        for draws, count in zip(f1.T, examples, strict=True)
    ]


def _with_unseen_passage(
    totals: Draws, tally: Tally, rng: np.random.Generator
) -> Draws:
    """Add half a passage that is all right, and half of one that is all wrong.

    This is Jeffreys' prior. Without it, 20 right out of 20 would leave no doubt.
    """
    right, _, missed = totals[0]
    marks = max(1, (right + missed) / tally.answered.sum())
    unseen = marks * rng.gamma(0.5, size=(len(totals), 2))[:, [0, 1, 1]]
    unseen[0] = 0
    return totals + unseen


def _widened(draws: Draws, count: float) -> Draws:
    """A bootstrap is too narrow on few documents, as the normal is beside Student's t.

    Hesterberg 2015, "What Teachers Should Know About the Bootstrap".
    """
    factor = (
        scipy.special.stdtrit(count - 1, 0.975)
        / scipy.special.ndtri(0.975)
        * np.sqrt((count + 1) / (count - 1))
    )
    centre = np.median(draws[1:])
    draws[1:] = (centre + factor * (draws[1:] - centre)).clip(0, 1)
    return draws


def _luck(sums: Resamples) -> Draws:
    """How much easier the model finds the answered passages than all of them."""

    def expected_f1(said: Draws, belief: Draws, doubt: Draws) -> Draws:
        return 2 * belief.sum(axis=1) / ((said + belief + doubt).sum(axis=1) + TINY)

    here = expected_f1(sums.right + sums.spurious, sums.belief, sums.doubt)
    return here - expected_f1(sums.usual_said, sums.usual_belief, sums.usual_doubt)


def _without_luck(draws: Draws, luck: Draws) -> Draws:
    """A control variate, whose weight is fitted: no gain, and no harm, if it is poor.

    Angelopoulos et al. 2023, "PPI++: Efficient Prediction-Powered Inference".
    """
    weight = np.cov(draws[1:], luck[1:])[0, 1] / (luck[1:].var() + TINY)
    return (draws - max(weight, 0) * luck).clip(0, 1)
