"""A small network on frozen sentence vectors (Reimers and Gurevych 2019)."""

from pathlib import Path
from typing import Any, Self

from torch import Tensor, nn

from modeling.encoders.sentences import load_encoder
from modeling.methods import Method
from modeling.toolbox.network import Batch, Embedder, Reader
from modeling.toolbox.readings import Reading
from modeling.types import Pool, Vectors

HIDDEN = 128


def feed_forward(width: int, hidden: int) -> nn.Module:
    """Starts at zero, so that what it is added to starts unchanged."""
    last = nn.Linear(hidden, width, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(), last)


class Adapter(Embedder):
    dropout = 0.15

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.change = feed_forward(width, HIDDEN)

    def forward(self, batch: Batch) -> Tensor:
        return batch.features + self.change(batch.features) / self.width**0.5


def one_leaf_each(vectors: Vectors) -> list[Reading]:
    return [Reading.whole(vector[None]) for vector in vectors]


class VectorReader(Reader):
    encoder: str
    slowed_by_length = False

    def __init__(self, encoder: str, width: int) -> None:
        self.encoder, self.width = encoder, width

    @classmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self:
        if pool.vectors is not None:
            return cls(encoder, pool.vectors.shape[1])
        return cls(encoder, load_encoder(encoder).dimensions)

    def read(self, pool: Pool) -> list[Reading]:
        if pool.vectors is not None:
            return one_leaf_each(pool.vectors)
        return one_leaf_each(load_encoder(self.encoder).encode(pool.texts))

    def embedder(self) -> Embedder:
        return Adapter(self.width)

    def save(self, folder: Path) -> dict[str, Any]:
        return {"width": self.width}

    @classmethod
    def load(cls, folder: Path, encoder: str, settings: dict[str, Any]) -> Self:
        return cls(encoder, settings["width"])
