"""A text as the mean of its word vectors: Bojanowski et al. 2017, arXiv:1607.04606."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import fasttext
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from sklearn.utils import murmurhash3_32
from torch import Tensor

from modeling.classifiers.arrays import unit
from modeling.methods import Method
from modeling.toolbox.models.vectors import one_leaf_each
from modeling.toolbox.network import Batch, Embedder, Reader
from modeling.toolbox.readings import Reading, sample_of
from modeling.toolbox.vector_files import read_vector_file, words_in
from modeling.types import Pool, Vectors

WIDTH = 100
MOST_WORDS = 100_000
STUDIED_CHARACTERS = 20_000_000
# A small pool is read more often, up to this many words in all.
TRAINED_WORDS = 6_000_000
MOST_EPOCHS = 50
ARRAYS = "words.safetensors"


class Unchanged(Embedder):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, batch: Batch) -> Tensor:
        return batch.features


class FastTextReader(Reader):
    """Words are hashed, so a saved model holds no list of the corpus's words."""

    def __init__(self, hashes: NDArray[np.int64], table: NDArray[np.float16]) -> None:
        self.hashes, self.table = hashes, table
        self._rows = {key: row for row, key in enumerate(hashes.tolist())}

    @classmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self:
        texts = [words_in(text) for text in sample_of(pool, STUDIED_CHARACTERS)]
        counts = Counter(word for text in texts for word in text)
        words = [word for word, _ in counts.most_common(MOST_WORDS)]
        if method.vector_file:
            words, table = read_vector_file(Path(method.vector_file), wanted=set(words))
        else:
            table = _train_vectors(texts, words)
        return cls(np.array(_hashes(words), np.int64), unit(table).astype(np.float16))

    def read(self, pool: Pool) -> list[Reading]:
        return one_leaf_each(np.stack([self._mean(text) for text in pool.texts]))

    def embedder(self) -> Embedder:
        return Unchanged(self.table.shape[1])

    def save(self, folder: Path) -> dict[str, Any]:
        save_file({"hashes": self.hashes, "table": self.table}, folder / ARRAYS)
        return {}

    @classmethod
    def load(cls, folder: Path, encoder: str, settings: dict[str, Any]) -> Self:
        return cls(**load_file(folder / ARRAYS))

    def _mean(self, text: str) -> Vectors:
        rows = [self._rows[key] for key in _hashes(words_in(text)) if key in self._rows]
        return self.table[rows].sum(axis=0, dtype=np.float32) / max(1, len(rows))


def _hashes(words: Iterable[str]) -> list[int]:
    return [murmurhash3_32(word) for word in words]


def _train_vectors(texts: Sequence[list[str]], words: Sequence[str]) -> Vectors:
    """Skip-gram with letter n-grams, which give even the rarest word a vector."""
    if not words:
        return np.zeros((0, WIDTH), dtype=np.float32)
    total = sum(map(len, texts))
    with TemporaryDirectory(prefix="handful-") as folder:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text("".join(" ".join(t) + "\n" for t in texts), encoding="utf-8")
        model = fasttext.train_unsupervised(
            str(corpus),
            dim=WIDTH,
            epoch=min(MOST_EPOCHS, max(1, round(TRAINED_WORDS / total))),
            lr=0.1,
            minCount=1 if total < 100_000 else 3,
            minn=4,
            maxn=5,
            bucket=min(200_000, 20 * len(words)),
            thread=1,  # More would race, and give other vectors each time.
            verbose=0,
        )
    return np.stack([model.get_word_vector(word) for word in words])
