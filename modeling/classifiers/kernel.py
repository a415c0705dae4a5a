"""Relate an item to every labelled example: kernel ridge regression on the classes.

It is solved exactly, in a fraction of a second, and gives each example's score as if
it had been left out (Rasmussen and Williams 2006, section 5.4.2) at no extra cost.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from modeling.classifiers.arrays import blocks
from modeling.classifiers.space import Points
from modeling.types import Rows, Vectors

# Beyond this, all examples are still learned from, but only these are compared with.
MOST_SUPPORTS = 3000
JITTER = 1e-3


@dataclass(frozen=True)
class Kernel:
    word_share: float
    sharpness: float
    constant: float  # Lets an item that is like no example fall back on base rates.

    def __call__(self, first: Points, second: Points) -> Vectors:
        shared_words = (first.words @ second.words.T).toarray()
        return self.by_meaning(first, second) + self.word_share * shared_words

    def by_meaning(self, first: Points, second: Points) -> Vectors:
        """Rises ever faster with the cosine."""
        values = first.smooth @ (self.sharpness * second.smooth.T)
        np.exp(values, out=values)
        values -= 1
        values *= (1 - self.word_share) / math.expm1(self.sharpness)
        values += self.constant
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
    rng: np.random.Generator,
) -> tuple[Regression, Vectors]:
    """Fit `targets`, (examples, classes). Also returns the leave-one-out scores."""
    if len(examples) > MOST_SUPPORTS:
        supports = examples[_pick_supports(targets, rng)]
        return _regress_on_supports(kernel, supports, examples, targets, noise)
    inverse = _invert(kernel(examples, examples) + np.diag(noise))
    weights = inverse @ targets
    left_out = targets - weights / inverse.diagonal()[:, None]
    return Regression(kernel, examples, weights), left_out


def _regress_on_supports(
    kernel: Kernel, supports: Points, examples: Points, targets: Vectors, noise: Vectors
) -> tuple[Regression, Vectors]:
    """Nystrom's approximation, whose time is linear in the examples."""
    identity = np.eye(len(supports), dtype=np.float32)
    whiten = _inverse_root(kernel(supports, supports) + JITTER * identity).T
    gram, moments = identity, np.zeros((len(supports), targets.shape[1]), np.float32)
    for block in blocks(len(examples)):
        precision = noise[block, None] ** -0.5
        features = kernel(examples[block], supports) @ whiten * precision
        gram += features.T @ features
        moments += features.T @ (targets[block] * precision)
    root = _inverse_root(gram)
    spread = whiten @ root.T
    regression = Regression(kernel, supports, spread @ (root @ moments))
    leverage = np.concatenate(
        [
            np.square(kernel(examples[block], supports) @ spread).sum(axis=1)
            for block in blocks(len(examples))
        ]
    )
    kept = np.maximum(1 - leverage / noise, 1e-3)[:, None]
    return regression, targets - (targets - regression.scores(examples)) / kept


def _pick_supports(targets: Vectors, rng: np.random.Generator) -> Rows:
    """A sample in which the smaller classes are the likelier to be kept."""
    chances = targets @ (1 / np.maximum(targets.sum(axis=0), 1)) + 1 / len(targets)
    return np.argsort(rng.exponential(1 / chances))[:MOST_SUPPORTS]


def _inverse_root(matrix: Vectors) -> Vectors:
    """The inverse of the lower Cholesky factor."""
    root, _ = linalg.lapack.strtri(linalg.cholesky(matrix, lower=True), lower=True)
    return root


def _invert(matrix: Vectors) -> Vectors:
    root = _inverse_root(matrix)
    return root.T @ root
