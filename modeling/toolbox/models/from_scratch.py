"""The hierarchical transformer with no pretrained part, for any language.

Its tokenizer is byte-pair encoding (Sennrich et al. 2016, arXiv:1508.07909). Its
tokens' vectors are their latent topics in the pool (Deerwester et al. 1990).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import Tensor, nn

from modeling.methods import Method
from modeling.toolbox.models.hierarchy import Hierarchy
from modeling.toolbox.network import Embedder, Reader
from modeling.toolbox.outline import read_by_sentence
from modeling.toolbox.readings import LEVELS, Reading, sample_of
from modeling.types import Pool, Vectors

WIDTH = 128
TOKENS = 16_000
UNKNOWN = "[UNK]"
TOKENIZER = "tokenizer.json"
WORD = r"[\p{L}\p{M}]+|\p{N}+|[!?\p{So}\p{Sc}]"
STUDIED_CHARACTERS = 20_000_000
TOKENIZER_CHARACTERS = 4_000_000
# Topics are found in pieces of this many tokens, so that a few long texts show many.
PIECE = 300


class WordHierarchy(Hierarchy):
    def __init__(self, table: Vectors) -> None:
        super().__init__(WIDTH, LEVELS)
        self.table = nn.Embedding.from_pretrained(torch.tensor(table))

    def look_up(self, leaves: Tensor) -> Tensor:
        return self.table(leaves)


class ScratchReader(Reader):
    def __init__(self, tokenizer: Tokenizer, table: Vectors) -> None:
        self.tokenizer, self.table = tokenizer, table

    @classmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self:
        tokenizer = _train_tokenizer(sample_of(pool, TOKENIZER_CHARACTERS))
        texts = _token_ids(tokenizer, sample_of(pool, STUDIED_CHARACTERS))
        return cls(tokenizer, _topics_of_tokens(texts, tokenizer.get_vocab_size()))

    def read(self, pool: Pool) -> list[Reading]:
        return read_by_sentence(pool, lambda texts: _token_ids(self.tokenizer, texts))

    def embedder(self) -> Embedder:
        return WordHierarchy(self.table)

    def save(self, folder: Path) -> dict[str, Any]:
        self.tokenizer.save(str(folder / TOKENIZER))
        return {}

    @classmethod
    def load(cls, folder: Path, encoder: str, settings: dict[str, Any]) -> Self:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        # The table comes with the network's weights.
        return cls(tokenizer, np.zeros((tokenizer.get_vocab_size(), WIDTH), np.float32))


def _train_tokenizer(texts: Sequence[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.Lowercase()]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    trainer = trainers.BpeTrainer(
        vocab_size=TOKENS,
        min_frequency=3,
        special_tokens=[UNKNOWN],
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def _token_ids(tokenizer: Tokenizer, texts: Sequence[str]) -> list[np.ndarray]:
    """A text with no word is one unknown token."""
    return [
        np.array(encoded.ids or [0], dtype=np.int32)
        for encoded in tokenizer.encode_batch_fast(list(texts))
    ]


def _topics_of_tokens(texts: Sequence[np.ndarray], tokens: int) -> Vectors:
    """Return (tokens, WIDTH), so that a text's mean is about its TF-IDF's topics."""
    pieces = [p for ids in texts for p in np.array_split(ids, len(ids) // PIECE + 1)]
    ids, ends = np.concatenate(pieces), np.cumsum([0, *map(len, pieces)])
    counts = csr_array(
        (np.ones(len(ids), np.float32), ids, ends), (len(pieces), tokens)
    )
    counts.sum_duplicates()
    tfidf = TfidfTransformer(sublinear_tf=True)
    weighted = tfidf.fit_transform(counts)
    *_, topics = randomized_svd(
        weighted, min(WIDTH, *weighted.shape), n_iter=3, random_state=0
    )
    # A mean counts every repeat in full, where TF-IDF counted its logarithm.
    damping = (weighted.sign().sum(axis=0) + 1) / (counts.sum(axis=0) + 1)
    table = topics.T * (tfidf.idf_ * np.ravel(damping))[:, None]
    table /= np.sqrt(np.square(table).mean(axis=1)[ids].mean()) + 1e-9
    return np.pad(table, [(0, 0), (0, WIDTH - len(topics))]).astype(np.float32)
