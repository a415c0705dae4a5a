"""How many more labels a target needs, from the learning curve so far.

The error falls as a power of the number of labels, towards a floor (Cortes et al. 1993,
"Learning Curves: Asymptotic Values and Rate of Convergence"). Each resample gets its
own curve. A few points cannot tell where the floor is, so each draws its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modeling.scoring.resampling import Draws

LOOK_BACK = 6  # The fit uses the models that had at least a sixth of today's labels.
MIN_POINTS = 3
MIN_GROWTH = 2
MIN_LABELS = 20
KEPT_DRAWS = 300
FLOOR = (0.0, 0.6)  # As a share of today's error.
SLOPE_DOUBT = 0.35  # How far a curve strays from its fit, as the deviation of a log.
RANGE = (0.1, 0.5, 0.9)
NEGLIGIBLE_GAIN = 0.02


class Trend(NamedTuple):
    """For each resample: today's error, and how it fell on a log-log scale."""

    labels: int
    errors: Sequence[float]
    slopes: Sequence[float]


class Range(NamedTuple):
    """Holds the truth about 8 times in 10. Infinity: the curve never gets there."""

    low: float
    likely: float
    high: float


def fit_trend(labels: Sequence[int], scores: Sequence[Draws]) -> Trend | None:
    """`scores` are the draws of each model, on the same resamples; today's is last."""
    sizes = np.array(labels)
    recent = sizes >= max(sizes[-1] / LOOK_BACK, MIN_LABELS)
    if recent.sum() < MIN_POINTS or sizes[-1] < MIN_GROWTH * sizes[recent].min():
        return None
    errors = (1 - np.array(scores)[recent, 1 : 1 + KEPT_DRAWS]).clip(0.002)
    slopes, _ = np.polyfit(np.log(sizes[recent]), np.log(errors), deg=1)
    return Trend(labels[-1], errors[-1].round(4).tolist(), (-slopes).round(4).tolist())


def labels_to_reach(trend: Trend, target: float) -> Range:
    """How many training labels more."""
    errors, slopes = np.array(trend.errors), np.array(trend.slopes)
    rng = np.random.default_rng(0)
    floor = rng.uniform(*FLOOR, size=len(errors))
    power = slopes * rng.lognormal(0, SLOPE_DOUBT, len(errors)) / (1 - floor)
    to_keep = ((1 - target) / errors - floor) / (1 - floor)  # Of the error above it.
    with np.errstate(all="ignore"):
        growth = np.where((to_keep > 0) & (power > 0), to_keep ** (-1 / power), np.inf)
    more = trend.labels * (np.where(to_keep >= 1, 1, growth) - 1)
    return Range(*np.quantile(more, RANGE, method="nearest").tolist())


def has_levelled_off(trend: Trend) -> bool:
    """Whether twice the labels would, even at best, gain next to nothing."""
    gains = np.array(trend.errors) * (1 - 0.5 ** np.array(trend.slopes))
    return bool(np.quantile(gains, RANGE[-1]) < NEGLIGIBLE_GAIN)
