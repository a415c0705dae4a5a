"""The words of a pool, and how common each is."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from modeling.augmentation.examples import words_of

MOST_TEXTS = 5000
MOST_CHARACTERS = 1000


class Vocabulary:
    """Counts the texts that hold each word, in an even sample of their openings."""

    def __init__(self, texts: Sequence[str]) -> None:
        sample = texts[:: len(texts) // MOST_TEXTS + 1]
        self._texts = len(sample)
        self._counts = Counter(
            word
            for text in sample
            for word in dict.fromkeys(words_of(text[:MOST_CHARACTERS]))
        )
        self.words = [word for word, _ in self._counts.most_common()]
        self.counts = np.array([self._counts[word] for word in self.words])

    def rarity(self, word: str) -> float:
        """The inverse document frequency of a word in lower case."""
        return math.log((self._texts + 1) / (self._counts[word] + 1))
