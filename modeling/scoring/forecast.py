"""How many more labels a target needs, from the learning curve so far.

The error falls as a power of the number of labels (Cortes et al. 1993, "Learning
Curves: Asymptotic Values and Rate of Convergence"). A short, noisy curve says little
of that power, so it is weighed against the powers that curves usually have.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from modeling.scoring.resampling import Draws

LOOK_BACK = 4  # The fit uses the models that had at least a quarter of today's labels.
MIN_POINTS = 3
MIN_GROWTH = 2
MIN_LABELS = 20

USUAL_POWER, USUAL_SPREAD = 0.27, 0.13
# How far the power ahead may lie from the one behind. A young curve often lies flat
# before it climbs, while the labels' names still do most of the work.
DRIFT, DRIFT_WHILE_YOUNG = 0.1, 0.3
YOUNG_BELOW, YOUNG_BELOW_FOR_EACH_CLASS = 200, 8

RANGE = (0.1, 0.5, 0.9)
NEGLIGIBLE_GAIN = 0.02
SCENARIOS = 2000


class Trend(NamedTuple):
    labels: int
    is_young: bool
    error: float
    error_spread: float  # As the deviation of its logarithm.
    power: float
    power_spread: float


class Range(NamedTuple):
    """Holds the truth about 8 times in 10. Infinity: the curve never gets there."""

    low: float
    likely: float
    high: float


def fit_trend(
    labels: Sequence[int], scores: Sequence[Draws], *, classes: int
) -> Trend | None:
    """`scores` are the draws of each model, on the same resamples; today's is last."""
    sizes = np.array(labels)
    recent = sizes >= max(sizes[-1] / LOOK_BACK, MIN_LABELS)
    if recent.sum() < MIN_POINTS or sizes[-1] < MIN_GROWTH * sizes[recent].min():
        return None
    errors = np.log((1 - np.array(scores)[recent]).clip(0.002))
    slopes, _ = np.polyfit(np.log(sizes[recent]), errors, deg=1)
    return Trend(
        labels=labels[-1],
        is_young=labels[-1] < max(YOUNG_BELOW, YOUNG_BELOW_FOR_EACH_CLASS * classes),
        error=float(np.exp(errors[-1, 0])),
        error_spread=float(errors[-1, 1:].std()),
        power=float(-slopes[1:].mean()),
        power_spread=float(slopes[1:].std()),
    )


def labels_to_reach(trend: Trend, target: float) -> Range:
    """How many training labels more."""
    drift = DRIFT_WHILE_YOUNG if trend.is_young else DRIFT
    trust = USUAL_SPREAD**2 / (USUAL_SPREAD**2 + trend.power_spread**2 + drift**2)
    rng = np.random.default_rng(0)
    powers = rng.normal(
        USUAL_POWER + trust * (trend.power - USUAL_POWER),
        USUAL_SPREAD * np.sqrt(1 - trust),
        SCENARIOS,
    )
    gaps = rng.normal(np.log(trend.error / (1 - target)), trend.error_spread, SCENARIOS)
    with np.errstate(over="ignore"):
        more = trend.labels * np.expm1(gaps.clip(0) / powers.clip(1e-9))
    return Range(*np.quantile(more, RANGE, method="nearest").tolist())


def has_levelled_off(trend: Trend) -> bool:
    """Whether the last doubling of the labels gained, even at best, next to nothing."""
    best_power = trend.power + NormalDist().inv_cdf(RANGE[-1]) * trend.power_spread
    gain = trend.error * (2**best_power - 1)
    return not trend.is_young and bool(gain < NEGLIGIBLE_GAIN)
