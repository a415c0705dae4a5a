"""How sure the model must be for its answers to hold a chosen precision.

Thresholds are tested in a fixed order, from strict to lax, up to the first that fails,
so trying many costs no validity (Angelopoulos et al. 2021, "Learn then Test").
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.types import Mark, Prediction

RISK = 0.05
# One early mistake would end a search, so there are several, which share the risk.
# Each starts where there are enough answers to pass with this many mistakes.
MISTAKES_AT_THE_START = (0, 4)
_RISK_OF_EACH = RISK / len(MISTAKES_AT_THE_START)


class Trial(NamedTuple):
    """One of the model's answers, beside a person's."""

    certainty: float
    empty: bool
    right: bool
    document: int

    @classmethod
    def of(
        cls, prediction: Prediction, truth: Collection[Mark], document: int
    ) -> "Trial":
        marks = set(prediction.marks)
        return cls(certainty_of(prediction), not marks, marks == set(truth), document)


class Thresholds(NamedTuple):
    """Empty answers have their own, so that easy ones cannot carry the others."""

    marked: float | None
    empty: float | None

    @classmethod
    def to_hold(cls, precision: float, trials: Sequence[Trial]) -> "Thresholds":
        return cls(
            find_threshold([trial for trial in trials if not trial.empty], precision),
            find_threshold([trial for trial in trials if trial.empty], precision),
        )

    def admit(self, prediction: Prediction) -> bool:
        threshold = self.marked if prediction.marks else self.empty
        return threshold is not None and certainty_of(prediction) >= threshold


def certainty_of(prediction: Prediction) -> float:
    """The chance of the shakiest decision in it: to give a mark, or to withhold one."""
    chances = (
        confidence if mark in prediction.marks else 1 - confidence
        for mark, confidence in prediction.guesses
    )
    return round(min(chances, default=1.0), 4)


def find_threshold(trials: Sequence[Trial], precision: float) -> float | None:
    """The lowest certainty from which `precision` is shown to hold, if there is one."""
    if len(trials) < answers_needed(precision):
        return None
    ranked = sorted(trials, key=lambda trial: -trial.certainty)
    certainties, _, right, documents = map(np.array, zip(*ranked, strict=True))
    ends = np.flatnonzero(np.diff(certainties, append=-1))  # Ties go in together.
    weight = 1 / _design_effect(right, documents)
    tried, passed = (ends + 1) * weight, right.cumsum()[ends] * weight
    holds = _lower_bound(passed, tried) >= precision
    reached = []
    for mistakes in MISTAKES_AT_THE_START:
        start = tried.searchsorted(answers_needed(precision, mistakes))
        if run := np.logical_and.accumulate(holds[start:]).sum():
            reached.append(float(certainties[ends[start + run - 1]]))
    return min(reached, default=None)


def answers_needed(precision: float, mistakes: int = 0) -> int:
    """The fewest answers that can show `precision`, with so many mistakes in them."""
    if not mistakes:  # The bound's closed form, which spares a page loading scipy.
        return math.ceil(math.log(_RISK_OF_EACH, precision))
    sizes = np.arange(mistakes + 1, math.ceil((10 + 3 * mistakes) / (1 - precision)))
    return int(sizes[np.argmax(_lower_bound(sizes - mistakes, sizes) >= precision)])


def _lower_bound(
    right: NDArray[np.number], tried: NDArray[np.number]
) -> NDArray[np.float64]:
    """Clopper and Pearson's, one-sided."""
    return scipy.special.betaincinv(
        np.maximum(right, 1e-9), tried - right + 1, _RISK_OF_EACH
    )


def _design_effect(right: NDArray[np.bool_], documents: NDArray[np.int64]) -> float:
    """How many answers are worth one independent answer (Kish 1965)."""
    _, places, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    if not (spread := right.var() * len(right)):
        return float(sizes.mean())
    between = np.bincount(places, weights=right - right.mean())
    return max(1.0, round(float(between @ between / spread), 6))
