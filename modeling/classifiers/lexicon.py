"""TF-IDF over words and their stems, in any script, and its latent topics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction import FeatureHasher
from sklearn.utils.extmath import randomized_svd

from modeling.classifiers.arrays import as_stored, unit
from modeling.types import Vectors
from modeling.words import UNSPACED

MOST_TERMS = 60_000
TOPIC_TERMS = 15_000
TOPICS = 192
STEM_LETTERS = 4
PAIRED_CHARACTERS = 2000
# In fewer texts than this, even a word that occurs once may be all there is to go on.
SMALL_POOL = 500

_WORD = regex.compile(
    rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+|{UNSPACED}|[!?\p{{So}}\p{{Sc}}]"
)
_UNSPACED_PAIR = regex.compile(rf"{UNSPACED}{{2}}")
_HASHER = FeatureHasher(
    2**22, input_type="string", alternate_sign=False, dtype=np.float32
)


def terms_of(text: str) -> list[str]:
    text = normalize("NFKC", text).casefold()
    words = _WORD.findall(text)
    stems = [word[:STEM_LETTERS] + "-" for word in words if len(word) >= STEM_LETTERS]
    pairs = [] if text.isascii() else _UNSPACED_PAIR.findall(text, overlapped=True)
    return words + stems + pairs


def pairs_of(text: str) -> list[str]:
    """Adjacent words, and the first word alone. A long text's opening will do."""
    words = _WORD.findall(normalize("NFKC", text[:PAIRED_CHARACTERS]).casefold())
    return list(map(" ".join, pairwise(["", *words])))


def count_pairs(texts: Sequence[str]) -> csr_array:
    return count_terms(texts, pairs_of)


def count_terms(
    texts: Sequence[str], split: Callable[[str], list[str]] = terms_of
) -> csr_array:
    """Terms are hashed, so a saved model holds no list of the corpus's words."""
    if not texts:
        return csr_array((0, _HASHER.n_features), dtype=np.float32)
    return csr_array(_HASHER.transform(map(split, texts)))


@dataclass(frozen=True)
class Lexicon:
    hashes: NDArray[np.int64]  # (terms,), the most frequent first
    weights: Vectors  # (terms,), inverse document frequencies

    @classmethod
    def fit(cls, counts: csr_array) -> "Lexicon":
        texts = counts.shape[0]
        hashes, frequencies = np.unique(counts.indices, return_counts=True)
        kept = np.argsort(-frequencies, kind="stable")[:MOST_TERMS]
        kept = kept[frequencies[kept] >= (1 if texts < SMALL_POOL else 2)]
        weights = 1 + np.log((1 + texts) / (1 + frequencies[kept]))
        return cls(hashes[kept].astype(np.int64), weights.astype(np.float32))

    def weigh(self, counts: csr_array) -> csr_array:
        """Return (texts, terms), each row of unit length or empty."""
        words = counts[:, self.hashes]
        words.data = (1 + np.log(words.data)) * self.weights[words.indices]
        lengths = np.sqrt(words.power(2).sum(axis=1))
        words.data /= np.repeat(lengths, np.diff(words.indptr))
        return words


def find_topics(words: csr_array) -> Vectors:
    """Latent semantic analysis of the commoner terms. Returns (terms, topics)."""
    common = words[:, :TOPIC_TERMS]
    if not common.nnz:
        return np.zeros((common.shape[1], 1), dtype=np.float32)
    *_, topics = randomized_svd(
        common, min(TOPICS, *common.shape), n_iter=2, random_state=0
    )
    return as_stored(np.ascontiguousarray(topics.T))


def topic_vectors(words: csr_array, topics: Vectors) -> Vectors:
    return unit(words[:, : len(topics)] @ topics)
