"""Samples that might have been drawn in place of ours.

The Bayesian bootstrap (Rubin 1981), with one weight a document: the passages of a
document, and the copies of a text, are not independent evidence.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.scoring.tally import Tally

DRAWS = 600
TINY = 1e-6
Draws = NDArray[np.floating]
"""A first axis of 1 + DRAWS: the sample as it is, then each resample."""


@dataclass(frozen=True)
class Resamples:
    """Each matrix of a `Tally`, summed over passages: (1 + DRAWS, labels)."""

    right: Draws
    spurious: Draws
    missed: Draws
    belief: Draws
    doubt: Draws
    # These are from all passages, scaled down to the size of the answered sample.
    usual_said: Draws
    usual_belief: Draws
    usual_doubt: Draws
    answered_share: float

    @classmethod
    def of(cls, tally: Tally, rng: np.random.Generator) -> "Resamples":
        weights = _weights(tally.documents, rng)
        answered = weights[tally.answered]
        scale = (answered.sum(axis=0) / weights.sum(axis=0))[:, None]

        def in_answered(matrix: "scipy.sparse.csr_array") -> Draws:
            return (matrix[tally.answered].T @ answered).T

        def in_all(matrix: "scipy.sparse.csr_array") -> Draws:
            return (matrix.T @ weights).T * scale

        return cls(
            right=in_answered(tally.right),
            spurious=in_answered(tally.spurious),
            missed=in_answered(tally.missed),
            belief=in_answered(tally.belief),
            doubt=in_answered(tally.doubt),
            usual_said=in_all(tally.said),
            usual_belief=in_all(tally.belief),
            usual_doubt=in_all(tally.doubt),
            answered_share=float(tally.answered.mean()),
        )


def _weights(documents: NDArray[np.int64], rng: np.random.Generator) -> Draws:
    """(passages, 1 + DRAWS). Documents take their weights in order of appearance.

    So models that are scored on the same answers see the same resamples, and the gap
    between two of them is better known than either score.
    """
    _, firsts, places = np.unique(documents, return_index=True, return_inverse=True)
    weights = rng.standard_exponential((len(firsts), 1 + DRAWS), dtype=np.float32)
    weights[:, 0] = 1
    return weights[firsts.argsort().argsort()[places]]
