"""Scores built from counts, for any task. Light: the web process imports it.

Counts end in the axes (labels, 3): true positives, false positives and false
negatives. Sum them over passages, or over a resample of passages, then score.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modeling.types import Mark

Counts = NDArray[np.integer] | NDArray[np.floating]
Scores = NDArray[np.float64]


def count_matches(
    truth: Sequence[Collection[Mark]],
    predicted: Sequence[Collection[Mark]],
    labels: Sequence[int],
) -> NDArray[np.int32]:
    """Count exact matches: (passages, labels, 3). Other labels' marks are left out."""
    columns = {label: column for column, label in enumerate(labels)}
    counts = np.zeros((len(truth), len(labels), 3), dtype=np.int32)
    for row, (wanted, found) in enumerate(
        zip(map(set, truth), map(set, predicted), strict=True)
    ):
        for kind, marks in enumerate((wanted & found, found - wanted, wanted - found)):
            for mark in marks:
                if mark.label in columns:
                    counts[row, columns[mark.label], kind] += 1
    return counts


def precision_recall_f1(counts: Counts) -> tuple[Scores, Scores, Scores]:
    """Return three arrays of shape (..., labels), with 0 where a score is undefined."""
    right, spurious, missed = np.moveaxis(counts, -1, 0)
    return (
        _ratio(right, right + spurious),
        _ratio(right, right + missed),
        _ratio(2 * right, 2 * right + spurious + missed),
    )


def macro_f1(counts: Counts) -> Scores:
    """Average F1 over the labels that occur in the truth. Returns shape (...)."""
    present = counts[..., 0] + counts[..., 2] > 0
    _, _, f1 = precision_recall_f1(counts)
    return _ratio(f1.sum(axis=-1), present.sum(axis=-1))


def micro_f1(counts: Counts) -> Scores:
    """F1 of all the labels' marks together. Returns shape (...)."""
    _, _, f1 = precision_recall_f1(counts.sum(axis=-2))
    return f1


def calibration_error(
    confidence: ArrayLike, correct: ArrayLike, *, bins: int = 10
) -> float:
    """Expected calibration error over equal-width bins of confidence.

    Naeini et al. 2015, "Obtaining Well Calibrated Probabilities Using Bayesian
    Binning".
    """
    stated = np.asarray(confidence, dtype=np.float64)
    places = np.minimum((stated * bins).astype(np.intp), bins - 1)
    gaps = np.bincount(places, weights=stated - np.asarray(correct))
    return float(_ratio(np.abs(gaps).sum(), len(stated)))


def _ratio(part: ArrayLike, whole: ArrayLike) -> Scores:
    return np.divide(part, np.where(np.equal(whole, 0), 1, whole), dtype=np.float64)
