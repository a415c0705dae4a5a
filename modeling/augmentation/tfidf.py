"""Replace the words that say least about a text, and keep its keywords.

Xie et al. 2020, "Unsupervised Data Augmentation for Consistency Training",
arXiv:1904.12848, appendix A.2.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from modeling.augmentation.examples import Edit, Example, cased_like
from modeling.augmentation.vocabulary import Vocabulary

RATE = 0.2


class TfidfReplacer:
    """`texts` are the pool's, which say how telling each word is."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.vocabulary = Vocabulary(texts)
        # The paper draws by how far a word's count times its IDF is below the highest,
        # which is nearly uniform, and so mostly draws other texts' keywords.
        self.cumulative = np.cumsum(self.vocabulary.counts**2.0)

    def replace(self, text: str, rng: np.random.Generator) -> str:
        """For a text with no label."""
        return self.alter(Example(text), rng).text

    def alter(self, example: Example, rng: np.random.Generator) -> Example:
        ranges = example.free_words()
        if not (ranges and self.vocabulary.words):
            return example
        words = [example.text[start:end] for start, end in ranges]
        counts = Counter(word.lower() for word in words)
        scores = np.array(
            [counts[w.lower()] * self.vocabulary.rarity(w.lower()) for w in words]
        )
        dullness = scores.max() - scores
        chosen = rng.random(len(words)) * dullness.mean() < RATE * dullness
        return example.edited(
            Edit(*ranges[place], cased_like(words[place], self._draw(rng)))
            for place in np.flatnonzero(chosen)
        )

    def _draw(self, rng: np.random.Generator) -> str:
        place = self.cumulative.searchsorted(rng.random() * self.cumulative[-1])
        return self.vocabulary.words[place]
