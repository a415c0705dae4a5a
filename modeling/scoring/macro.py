"""Macro-averages from a sample in which many labels have few examples, or none.

The plain average is biased there: it leaves out the rare labels that the sample
missed, and those are the model's worst. So each label's precision and recall are drawn
from a posterior, whose prior a few answers outweigh. What a small sample cannot tell,
such as how much worse the rare labels fare, differs from draw to draw, and so widens
the interval. `benchmarks.scores` checks the result.
"""

from dataclasses import replace

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.scoring.resampling import DRAWS, TINY, Draws, Resamples

Flags = NDArray[np.bool_]
EACH_DRAW = (1 + DRAWS, 1)

# The least and the most answers that a prior is worth.
PRECISION_WORTH = (2.0, 12.0)
RECALL_WORTH = (1.0, 8.0)
FADES_AT = 20  # With so many examples of a label, its priors are worth half.
TRUST_IN_CONFIDENCE = (0.0, 1.2)
# Of the labels that are surprisingly absent, the share that the model never gives.
SILENT_IF_TRAINED, SILENT_IF_UNTRAINED = (0.25, 0.9), (0.65, 1.15)
# At worst, the odds of a miss rise with a label's rarity to this power.
RARITY_POWER = 0.7
# How far the priors may be off for all labels at once, as a deviation of their logits.
PRIOR_DOUBT = 0.2
MOST_UNKNOWN = 0.2
MOST_HIDDEN = 6  # Times Chao's count of unseen labels, which is only a lower bound.


def can_average(sums: Resamples, uses: NDArray[np.integer], *, passages: int) -> bool:
    """Not if it would rest on labels that the model neither learnt nor ever gave."""
    blank = ~_is_trained(sums, uses) & (sums.usual_said[0] == 0)
    hidden = min((blank & (uses == 0)).sum(), MOST_HIDDEN / 2 * _count_hidden(uses))
    unknown = hidden + (blank & (uses > 0)).sum()
    few = 2 + MOST_UNKNOWN * (unknown + (~blank).sum())
    return bool(passages >= np.count_nonzero(uses) and unknown <= few)


def draw_macro(
    sums: Resamples, uses: NDArray[np.integer], rng: np.random.Generator
) -> list[Draws]:
    """Precision, recall and F1, each averaged over the labels that occur.

    `uses`: (labels,) how many answers give each label, training ones included.
    """
    gloom = rng.random(EACH_DRAW)  # From 0, rare labels do as well as any, to 1.
    occurs = _draw_occurrence(uses, gloom, rng)
    given = ~_draw_silence(sums, uses, gloom, rng)
    sums = _with_unseen_marks(sums, rng)
    offset = rng.normal(0, PRIOR_DOUBT, EACH_DRAW)
    precision = _draw_precision(sums, offset, rng)
    recall = _draw_recall(sums, precision, occurs, gloom, offset, rng)
    f1 = 2 * precision * recall / (precision + recall + TINY)
    return [(x * given).mean(axis=1, where=occurs) for x in (precision, recall, f1)]


def _with_unseen_marks(sums: Resamples, rng: np.random.Generator) -> Resamples:
    """Half a right mark and half a wrong one, spread over the labels."""
    right, wrong = rng.gamma(0.5, size=(2, *EACH_DRAW)) + TINY
    said, wanted = sums.right + sums.spurious + TINY, sums.right + sums.missed + TINY
    return replace(
        sums,
        right=sums.right + right * said / _total(said),
        spurious=sums.spurious + wrong * said / _total(said),
        missed=sums.missed + wrong * wanted / _total(wanted),
    )


def _draw_precision(sums: Resamples, offset: Draws, rng: np.random.Generator) -> Draws:
    """The prior is the sample's precision, moved by the model's confidence."""
    right, wrong = _total(sums.right), _total(sums.spurious)
    claimed = (_total(sums.belief) / (right + wrong)).clip(0.02, 0.98)
    said = sums.usual_said[0] > 0
    confidence = sums.usual_belief / (sums.usual_said + TINY)
    confidence[:, ~said] = confidence[0, said].mean() if said.any() else 0.5
    logit = scipy.special.logit
    lead = logit(confidence.clip(0.02, 0.98)) - logit(claimed)
    trust = rng.uniform(*TRUST_IN_CONFIDENCE, EACH_DRAW)
    expected = scipy.special.expit(np.log(right / wrong) + trust * lead + offset)
    worth = _draw_worth(PRECISION_WORTH, sums, rng)
    right = sums.right + rng.gamma(worth * expected)
    wrong = sums.spurious + rng.gamma(worth * (1 - expected))
    return right / (right + wrong + TINY)


def _draw_recall(
    sums: Resamples,
    precision: Draws,
    occurs: Flags,
    gloom: Draws,
    offset: Draws,
    rng: np.random.Generator,
) -> Draws:
    """The prior shares out the sample's misses, with more to the rarer labels."""
    smoothing = 0.5 * np.minimum(
        sums.answered_share, _total(sums.usual_said) / _total(occurs)
    )
    said = sums.usual_said + smoothing + TINY
    said *= (_total(sums.usual_said) + TINY) / _total(said * occurs)
    found = said * precision + TINY
    odds = said ** (-RARITY_POWER * gloom)  # Of a miss.
    odds *= np.exp(-offset) * _total(sums.missed) / _total(odds * found * occurs)
    worth = _draw_worth(RECALL_WORTH, sums, rng)
    missed = sums.missed + rng.gamma(worth)
    return 1 / (1 + missed / (found + worth / odds))


def _draw_silence(
    sums: Resamples, uses: NDArray[np.integer], gloom: Draws, rng: np.random.Generator
) -> Flags:
    """A label that the model did not give in the sample may be one that it never gives.

    That is likelier, the more of them there are beyond what even chances would leave.
    """
    times = sums.usual_said[0] / sums.answered_share
    known = (uses > 0) | (times > 0)
    by_chance = known.sum() * np.exp(-times[known].mean())
    excess = max(0, 1 - by_chance / max(1, np.count_nonzero(times[known] == 0)))
    chance = excess * np.where(
        _is_trained(sums, uses),
        np.interp(gloom, [0, 1], SILENT_IF_TRAINED),
        np.interp(gloom, [0, 1], SILENT_IF_UNTRAINED),
    )
    return (times == 0) & (rng.random(sums.right.shape) < chance)


def _draw_occurrence(
    uses: NDArray[np.integer], gloom: Draws, rng: np.random.Generator
) -> Flags:
    chance = gloom * MOST_HIDDEN * _count_hidden(uses) / max(1, int((uses == 0).sum()))
    return (uses > 0) | (rng.random((1 + DRAWS, len(uses))) < chance)


def _count_hidden(uses: NDArray[np.integer]) -> float:
    """Labels that no answer has given may be in the pool, if many were given once.

    Chao 1984, "Nonparametric Estimation of the Number of Classes in a Population".
    """
    _, once, twice = np.bincount(uses, minlength=3)[:3].tolist()
    return once * once / (2 * twice + 2)


def _is_trained(sums: Resamples, uses: NDArray[np.integer]) -> Flags:
    return uses > sums.right[0] + sums.missed[0]


def _draw_worth(
    bounds: tuple[float, float], sums: Resamples, rng: np.random.Generator
) -> Draws:
    examples = sums.right[0] + sums.missed[0]
    least, most = np.log(bounds)
    return np.exp(rng.uniform(least, most, EACH_DRAW)) / (1 + examples / FADES_AT)


def _total(by_label: Draws | Flags) -> Draws:
    return by_label.sum(axis=1, keepdims=True, dtype=np.float64)
