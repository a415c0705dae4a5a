"""Relate an item to every labelled example: kernel ridge regression on the classes.

It is solved exactly, in a fraction of a second, and gives each example's score as if
it had been left out (Rasmussen and Williams 2006, section 5.4.2) at no extra cost.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from modeling.classifiers.arrays import blocks
from modeling.classifiers.space import Points
from modeling.types import Rows, Vectors

# Beyond this, all examples are still learned from, but only these are compared with.
MOST_SUPPORTS = 3000
JITTER = 0.01
SHARPNESS = 1.5
# Lets an item that is like no example fall back on the classes' base rates.
CONSTANT = 0.5


@dataclass(frozen=True)
class Kernel:
    word_share: float
    smoothing: float  # From 0, for the plain vectors, to 1.

    def __call__(self, first: Points, second: Points) -> Vectors:
        shared_words = (first.words @ second.words.T).toarray()
        return self.by_meaning(first, second) + self.word_share * shared_words

    def by_meaning(self, first: Points, second: Points) -> Vectors:
        """Rises ever faster with the cosine."""
        values = (
            first.smoothed_by(self.smoothing) @ second.smoothed_by(self.smoothing).T
        )
        values *= SHARPNESS
        np.exp(values, out=values)
        values -= 1
        values *= (1 - self.word_share) / math.expm1(SHARPNESS)
        values += CONSTANT
        return values


@dataclass(frozen=True)
class Regression:
    kernel: Kernel
    supports: Points
    weights: Vectors  # (supports, classes)

    def scores(self, points: Points) -> Vectors:
        """Return (items, classes): near 1 for an item's class, and 0 for the rest."""
        scores = points.words @ self._word_weights
        for block in blocks(len(points)):
            meaning = self.kernel.by_meaning(points[block], self.supports)
            scores[block] += meaning @ self.weights
        return scores

    @cached_property
    def _word_weights(self) -> Vectors:
        return self.kernel.word_share * (self.supports.words.T @ self.weights)


def regress(
    kernel: Kernel,
    examples: Points,
    targets: Vectors,
    noise: Vectors,
    *,
    leave_out: Rows,
    rng: np.random.Generator,
) -> tuple[Regression, Vectors]:
    """Fit `targets`, (examples, classes), each example with its own `noise` variance.

    Also returns the scores that each example in `leave_out` gets from the others.
    """
    if len(examples) > MOST_SUPPORTS:
        supports = examples[_pick_supports(targets, rng)]
        return _regress_on_supports(
            kernel, supports, examples, targets, noise, leave_out
        )
    root = _inverse_root(kernel(examples, examples) + np.diag(noise))
    weights = root.T @ (root @ targets)
    misses = weights[leave_out] / np.square(root[:, leave_out]).sum(axis=0)[:, None]
    return Regression(kernel, examples, weights), targets[leave_out] - misses


def _regress_on_supports(
    kernel: Kernel,
    supports: Points,
    examples: Points,
    targets: Vectors,
    noise: Vectors,
    leave_out: Rows,
) -> tuple[Regression, Vectors]:
    """Nyström's approximation, whose time is linear in the examples."""
    gram = np.eye(len(supports))  # In float64: it sums over every example.
    whiten = _inverse_root(kernel(supports, supports) + JITTER * gram).T
    moments = np.zeros((len(supports), targets.shape[1]), dtype=np.float32)
    for block in blocks(len(examples)):
        precision = noise[block, None] ** -0.5
        features = kernel(examples[block], supports) @ whiten * precision
        gram += features.T @ features
        moments += features.T @ (targets[block] * precision)
    root = _inverse_root(gram)
    regression = Regression(kernel, supports, whiten @ (root.T @ (root @ moments)))

    left_out, wanted = examples[leave_out], targets[leave_out]
    variances = np.concatenate(
        [
            np.square(kernel(left_out[block], supports) @ whiten @ root.T).sum(axis=1)
            for block in blocks(len(left_out))
        ]
    )
    independence = np.maximum(1 - variances / noise[leave_out], JITTER)[:, None]
    return regression, wanted - (wanted - regression.scores(left_out)) / independence


def _pick_supports(targets: Vectors, rng: np.random.Generator) -> Rows:
    """A sample in which the smaller classes are the likelier to be kept."""
    chances = targets @ (1 / np.maximum(targets.sum(axis=0), 1)) + 1 / len(targets)
    return np.argsort(rng.exponential(1 / chances))[:MOST_SUPPORTS]


def _inverse_root(matrix: NDArray[np.floating]) -> Vectors:
    """The inverse of the lower Cholesky factor."""
    factor = linalg.cholesky(matrix, lower=True).astype(np.float32, copy=False)
    root, _ = linalg.lapack.strtri(factor, lower=True)
    return root
