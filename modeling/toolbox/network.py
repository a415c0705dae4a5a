"""What every model here is made of: a reader, an embedding module and a head."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from modeling.methods import Method
from modeling.toolbox.heads import Head
from modeling.toolbox.readings import Layout, Reading, lay_out
from modeling.types import Pool

LEAVES_AT_ONCE = 16_384


class Batch(NamedTuple):
    features: Tensor  # (leaves, dimensions)
    layout: Layout


class Embedder(nn.Module):
    """Turns a batch into (texts, width). All noise is in the batch, and none in it."""

    width: int
    dropout = 0.0

    def look_up(self, leaves: Tensor) -> Tensor:
        return leaves.float()


class Reader(ABC):
    """The part of a model that answers do not change. It is made once for a pool."""

    encoder: str | None = None  # The pretrained model that it needs beside its files.
    slowed_by_length = True

    @classmethod
    @abstractmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self: ...

    @abstractmethod
    def read(self, pool: Pool) -> list[Reading]: ...

    @abstractmethod
    def embedder(self) -> Embedder:
        """A new one, untrained."""

    @abstractmethod
    def save(self, folder: Path) -> dict[str, Any]:
        """Write any files, and return the settings that `load` needs."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, encoder: str, settings: dict[str, Any]) -> Self: ...


class Network(nn.Module):
    centre: Tensor

    def __init__(self, embedder: Embedder, head: Head, *, exclusive: bool) -> None:
        super().__init__()
        self.embedder, self.head, self.exclusive = embedder, head, exclusive
        self.register_buffer("centre", torch.zeros(embedder.width))
        self.eval()

    def gather(
        self, readings: Sequence[Reading], rng: np.random.Generator | None = None
    ) -> Batch:
        """With `rng`, a perturbed view of the texts."""
        leaves, layout = lay_out(readings, rng)
        device, dropout = self.centre.device, self.embedder.dropout
        features = self.embedder.look_up(torch.from_numpy(leaves).to(device))
        if rng is not None and dropout:
            kept = rng.random(features.shape, dtype=np.float32) >= dropout
            features = features * torch.from_numpy(kept).to(device) / (1 - dropout)
        return Batch(features, layout)

    def embed(self, batch: Batch) -> Tensor:
        """Return (texts, width), each row of unit length."""
        return F.normalize(self.embedder(batch) - self.centre)

    @torch.no_grad()
    def embed_whole(self, readings: Sequence[Reading]) -> Tensor:
        return torch.cat([self.embed(batch) for batch in self._batches(readings)])

    @torch.no_grad()
    def centre_on(self, readings: Sequence[Reading]) -> None:
        """What all texts share would otherwise make every cosine nearly 1."""
        pooled = [self.embedder(batch) for batch in self._batches(readings)]
        self.centre = torch.cat(pooled).mean(dim=0)

    def log_answers(self, logits: Tensor) -> Tensor:
        """Return (texts, questions, choices), so that losses serve both tasks.

        One label an item is one question. Several are a yes or no for each label.
        """
        if self.exclusive:
            return logits.log_softmax(dim=-1)[:, None]
        return F.logsigmoid(torch.stack([logits, -logits], dim=-1))

    def answer(self, batch: Batch) -> Tensor:
        return self.log_answers(self.head(self.embed(batch)))

    def _batches(self, readings: Sequence[Reading]) -> Iterator[Batch]:
        """Attention pads each text to the longest, so a long one has few beside it."""
        start = longest = 0
        for row, reading in enumerate(readings):
            longest = max(longest, len(reading.leaves))
            if row > start and (row + 1 - start) * longest > LEAVES_AT_ONCE:
                yield self.gather(readings[start:row])
                start, longest = row, len(reading.leaves)
        yield self.gather(readings[start:])
