"""Which words and pairs of words go with each class, learned from the unlabelled pool.

A few answers hold few of the words. Naive Bayes on the model's own beliefs learns the
rest (Nigam et al. 2000, "Text Classification from Labeled and Unlabeled Documents
using EM"), and errs in other places than a model of meaning does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from modeling.classifiers.lexicon import Lexicon, count_pairs
from modeling.types import Vectors

WORD_WEIGHT, PAIR_WEIGHT = 0.8, 0.6
SHARPNESS = 3
LEAST_BELIEF = 0.02
# Each class is also given the pool's words, as this share of an average class's.
BACKGROUND = 0.3
LEAST_CHANCE = 1e-4


def phrases_of(
    words: sparse.csr_array, pairs: sparse.csr_array, lexicon: Lexicon
) -> sparse.csr_array:
    """Join weighed words and counted pairs."""
    return sparse.hstack(
        [WORD_WEIGHT * words, PAIR_WEIGHT * lexicon.weigh(pairs)], format="csr"
    )


@dataclass(frozen=True)
class Profiles:
    pairs: Lexicon
    evidence: sparse.csr_array  # (phrases, classes): the log odds that a phrase adds
    tolls: Vectors  # (classes,): what any phrase takes away, more from a larger class

    @classmethod
    def fit(
        cls, pairs: Lexicon, phrases: sparse.csr_array, beliefs: Vectors, weight: float
    ) -> "Profiles":
        """phrases: (items, phrases); beliefs: (items, classes) probabilities."""
        shares = beliefs**SHARPNESS
        shares /= shares.sum(axis=1, keepdims=True) + 1e-12
        shares[shares < LEAST_BELIEF] = 0
        counts = (phrases.T @ sparse.csr_array(shares)).tocsr()
        sizes = counts.sum(axis=0)
        background = BACKGROUND * counts.sum(axis=1) / len(sizes)
        counts.data /= np.repeat(background, np.diff(counts.indptr))
        tolls = np.log(sizes + BACKGROUND * sizes.mean() + 1e-9)
        return cls(pairs, weight * counts.log1p(), weight * tolls)

    def reorder(
        self, probabilities: Vectors, words: sparse.csr_array, texts: Sequence[str]
    ) -> Vectors:
        """Hand each item's probabilities to its classes in their new order.

        They are not multiplied in: an item of the pool helped to make the profiles,
        and would confirm itself.
        """
        phrases = phrases_of(words, count_pairs(texts), self.pairs)
        votes = (phrases @ self.evidence).toarray()
        votes -= np.outer(phrases.sum(axis=1), self.tolls)
        scores = np.log(probabilities + LEAST_CHANCE) + votes
        order = np.where(probabilities > 0, scores, -np.inf).argsort(axis=1)
        reordered = np.empty_like(probabilities)
        np.put_along_axis(reordered, order, np.sort(probabilities, axis=1), axis=1)
        return reordered
