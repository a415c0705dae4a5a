"""Macro-F1 from a sample in which many labels have few examples, or none.

The plain average is biased there: it leaves out the rare labels that the sample
missed, which are the model's worst, and one example makes a label's F1 0 or 1. So each
label's precision and misses are drawn from a posterior. Its prior is the model's own
confidence, recalibrated on the whole sample, and the label's answers soon outweigh it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from modeling.metrics import precision_recall_f1
from modeling.scoring.resampling import DRAWS, Draws, Resamples

# How many answers each prior is worth. It is not known, so every draw takes its own.
PRECISION_PRIOR = (1.5, 8.0)
MISSES_PRIOR = (0.4, 2.0)
TINY = 1e-6


def draw_macro(
    sums: Resamples, uses: NDArray[np.integer], rng: np.random.Generator
) -> list[Draws]:
    """Precision, recall and F1, each averaged over the labels that occur.

    `uses`: (labels,) how many answers give each label, training ones included.
    """
    right = sums.usual_said * _draw_precision(sums, rng)
    missed = _draw_misses(sums, uses, rng)
    counts = np.stack([right, sums.usual_said - right, missed], axis=-1)
    occurs = _draw_occurrence(uses, rng)
    return [scores.mean(axis=1, where=occurs) for scores in precision_recall_f1(counts)]


def _draw_precision(sums: Resamples, rng: np.random.Generator) -> Draws:
    said = _total(sums.right + sums.spurious) + 1
    overconfidence = logit((_total(sums.belief) + 0.5) / said) - logit(
        (_total(sums.right) + 0.5) / said
    )
    confidence = (sums.usual_belief + TINY) / (sums.usual_said + 2 * TINY)
    expected = expit(logit(confidence.clip(0.02, 0.98)) - overconfidence)
    worth = _draw_worth(PRECISION_PRIOR, rng)
    right = sums.right + rng.gamma(worth * expected)
    wrong = sums.spurious + rng.gamma(worth * (1 - expected))
    return right / (right + wrong + TINY)


def _draw_misses(
    sums: Resamples, uses: NDArray[np.integer], rng: np.random.Generator
) -> Draws:
    """A label is expected to be missed about as often as it is the runner-up."""
    doubt = (sums.usual_doubt + TINY) * (uses > 0)
    even = (uses + 0.1) / (uses + 0.1).sum()
    share = 0.7 * doubt / _total(doubt) + 0.3 * even
    expected = share * (_total(sums.missed) + rng.gamma(0.5, size=(1 + DRAWS, 1)))
    worth = _draw_worth(MISSES_PRIOR, rng)
    drawn = sums.missed + rng.gamma(np.broadcast_to(worth, expected.shape))
    return drawn * expected / (expected + worth)


def _draw_occurrence(
    uses: NDArray[np.integer], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """A label that no answer has given may be in the pool, if many were given once.

    Chao 1984, "Nonparametric Estimation of the Number of Classes in a Population".
    """
    unused, once, twice = (np.count_nonzero(uses == times) for times in range(3))
    hidden = once * once / (2 * twice + 2)
    chance = rng.uniform(0, 4, size=(1 + DRAWS, 1)) * hidden / max(unused, 1)
    return (uses > 0) | (rng.random((1 + DRAWS, len(uses))) < chance)


def _draw_worth(bounds: tuple[float, float], rng: np.random.Generator) -> Draws:
    return np.exp(rng.uniform(*np.log(bounds), size=(1 + DRAWS, 1)))


def _total(by_label: Draws) -> Draws:
    return by_label.sum(axis=1, keepdims=True, dtype=np.float64)
