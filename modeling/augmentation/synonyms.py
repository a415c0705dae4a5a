"""A word's synonyms are the pool's words that the encoder puts nearest to it.

This needs no thesaurus, works in any language that the encoder reads, and stays in
the project's own vocabulary.
"""

import numpy as np

from modeling.augmentation.vocabulary import Vocabulary
from modeling.encoders.sentences import load_encoder

MOST_WORDS = 3000
# Words in a larger share of the texts than this are taken for stop words.
LEAST_RARITY = np.log(1 / 0.15)
NEAREST = 3
LEAST_COSINE = 0.68


def find_synonyms(vocabulary: Vocabulary, encoder: str) -> dict[str, list[str]]:
    common = vocabulary.words[:MOST_WORDS]
    words = [word for word in common if vocabulary.rarity(word) >= LEAST_RARITY]
    vectors = load_encoder(encoder).encode(words)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    synonyms = {}
    for word, row in zip(words, cosines, strict=True):
        near = np.flatnonzero(row >= LEAST_COSINE)
        if len(near):
            synonyms[word] = [words[n] for n in near[np.argsort(-row[near])[:NEAREST]]]
    return synonyms
