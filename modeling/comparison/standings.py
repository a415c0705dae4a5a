"""Each contender's curve, and which of their differences are more than noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from modeling.metrics import macro_f1, micro_f1
from modeling.scoring.intervals import Estimate
from modeling.scoring.resampling import Draws, Resamples
from modeling.scoring.tally import Tally
from modeling.types import Mark, Prediction

METRICS = {"micro_f1": micro_f1, "macro_f1": macro_f1}
IN_USE = 0  # The contender against which gains are measured.

Marks = Sequence[Sequence[Mark]]
"""Those of each held-out passage."""


class Standing(NamedTuple):
    contender: int
    curve: list[Estimate]  # By size.
    gain: Estimate | None  # At the largest size. None for the one in use.
    near_the_top: bool  # Within noise of the highest score.


@dataclass(frozen=True)
class Standings:
    answers: int  # That were held out.
    sizes: list[int]  # Training labels, fewest first.
    rows: list[Standing]  # Highest score first.

    @property
    def winner(self) -> int | None:
        """The best of those that clearly beat the one in use."""
        better = (row for row in self.rows if row.gain and row.gain.low > 0)
        return next((row.contender for row in better), None)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Standings":
        rows = [
            Standing(
                place, [Estimate(*p) for p in curve], gain and Estimate(*gain), top
            )
            for place, curve, gain, top in stored["rows"]
        ]
        return cls(stored["answers"], stored["sizes"], rows)


def judge(
    truth: Marks,
    groups: Sequence[int],
    sizes: list[int],
    predicted: Mapping[int, Sequence[Marks]],
) -> dict[str, Standings]:
    """By metric. `predicted` has each contender's marks at each size."""
    everything = (*truth, *(m for c in predicted.values() for p in c for m in p))
    labels = sorted({mark.label for marks in everything for mark in marks})
    curves: dict[str, dict[int, list[Draws]]] = {metric: {} for metric in METRICS}
    for place, points in predicted.items():
        for marks in points:
            counts = _resampled_counts(truth, marks, groups, labels)
            for metric, score in METRICS.items():
                curves[metric].setdefault(place, []).append(score(counts))
    return {
        metric: Standings(len(truth), sizes, _rank(each, len(set(groups))))
        for metric, each in curves.items()
    }


def _resampled_counts(
    truth: Marks, marks: Marks, groups: Sequence[int], labels: list[int]
) -> Draws:
    """Every contender gets the same resamples, so their gaps are paired."""
    tally = Tally.of(truth, [Prediction(tuple(m), ()) for m in marks], groups, labels)
    sums = Resamples.of(tally, np.random.default_rng(0))
    return np.stack([sums.right, sums.spurious, sums.missed], axis=-1)


def _rank(curves: Mapping[int, list[Draws]], groups: int) -> list[Standing]:
    last = {place: curve[-1] for place, curve in curves.items()}
    order = sorted(last, key=lambda place: -last[place][0])
    # Bonferroni's correction: among many, one would otherwise win by luck.
    tail = 0.025 / max(1, len(curves) - 1)
    reach = scipy.special.stdtrit(max(1, groups - 1), 1 - tail)

    def gap(place: int, other: int) -> Estimate:
        gaps = last[place] - last[other]
        value, margin = gaps[0], reach * gaps[1:].std()
        return Estimate(*(round(float(value + x), 4) for x in (0, -margin, margin)))

    return [
        Standing(
            place,
            [Estimate.of(draws) for draws in curves[place]],
            gap(place, IN_USE) if place != IN_USE and IN_USE in last else None,
            gap(place, order[0]).high >= 0,
        )
        for place in order
    ]
