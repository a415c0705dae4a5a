"""The tagger's small network, which turns token vectors and spellings into logits."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from modeling.taggers.reading import Reading
from modeling.taggers.tags import OUTSIDE, count_tags

WIDTH = 96
SPELLING_WIDTH = 32
# Each feature is seen seldom, so it has to move further at each step.
SPELLING_GAIN = 4
LANE_TOKENS = 64
UNKNOWN = 0

VECTOR_DROPOUT = 0.3
FEATURE_DROPOUT = 0.2
SPELLING_DROPOUT = 0.1
HIDDEN_DROPOUT = 0.2


class Noise:
    """Seeded dropout. Drawing masks is slow, so they are taken from a stock."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random

    def keep(self, shape: Sequence[int], rate: float) -> Tensor:
        return torch.from_numpy(self.random.random(shape) >= rate)

    def drop(self, values: Tensor, rate: float) -> Tensor:
        stock = _stock_of_masks(rate, values.shape[1])
        rows = torch.from_numpy(self.random.integers(len(stock), size=len(values)))
        return values * stock.index_select(0, rows)


@cache
def _stock_of_masks(rate: float, width: int) -> Tensor:
    draws = torch.rand(2048, width, generator=torch.Generator().manual_seed(0))
    return ((draws >= rate) / (1 - rate)).bfloat16()


class TagNetwork(nn.Module):
    """Each token's vector plus its spelling, then its neighbours, then a BiLSTM."""

    vocabulary: Tensor  # The sorted hashes of the features that were seen in training.
    centre: Tensor
    scale: Tensor

    def __init__(self, *, kinds: int, dimensions: int, features: int) -> None:
        super().__init__()
        self.register_buffer("vocabulary", torch.zeros(features, dtype=torch.long))
        self.register_buffer("centre", torch.zeros(dimensions))
        self.register_buffer("scale", torch.ones(dimensions))
        self.meaning = nn.Parameter(torch.zeros(WIDTH, dimensions))
        self.features = nn.Embedding(features + 1, SPELLING_WIDTH, padding_idx=UNKNOWN)
        self.spelling = nn.Linear(SPELLING_WIDTH, WIDTH)
        self.neighbours = nn.Linear(3 * WIDTH, WIDTH)
        self.memory = nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True, batch_first=True)
        self.output = nn.Linear(WIDTH, count_tags(kinds))

    @classmethod
    def untrained(
        cls, readings: Sequence[Reading], *, kinds: int, seed: int
    ) -> "TagNetwork":
        """Take the vocabulary and the vectors' spread from `readings`."""
        vocabulary = np.unique(np.concatenate([r.features for r in readings]))
        vectors = torch.cat(
            [r.vectors for r in readings[:: 1 + len(readings) // 500]]
        ).float()
        network = cls(
            kinds=kinds, dimensions=vectors.shape[1], features=len(vocabulary)
        )
        network.vocabulary = torch.from_numpy(vocabulary)
        network.centre = vectors.mean(dim=0)
        variance = (vectors - network.centre).square().mean(dim=0)
        network.scale = (variance + 0.01 * variance.mean() + 1e-6).rsqrt()
        generator = torch.Generator().manual_seed(seed)
        for weights in network.parameters():
            bound = 1 / math.sqrt(max(1, weights.shape[1])) if weights.dim() == 2 else 0
            weights.data.uniform_(-bound, bound, generator=generator)
        network.features.weight.data /= SPELLING_GAIN
        network.features.weight.data[UNKNOWN] = 0
        network.output.bias.data[OUTSIDE] = 4  # Most tokens are outside every span.
        return network

    def standardise(self, vectors: Tensor) -> Tensor:
        return (vectors - self.centre) * self.scale

    def inputs(self, readings: Sequence[Reading]) -> tuple[Tensor, Tensor]:
        """Return standardised vectors and feature numbers, a row for each token."""
        vectors = [self.standardise(r.vectors).bfloat16() for r in readings]
        return torch.cat(vectors), self.look_up(readings)

    def look_up(self, readings: Sequence[Reading]) -> Tensor:
        hashes = torch.from_numpy(np.concatenate([r.features for r in readings]))
        places = torch.searchsorted(self.vocabulary[:-1], hashes)
        return torch.where(self.vocabulary[places] == hashes, places + 1, UNKNOWN)

    def forward(
        self,
        vectors: Tensor,
        features: Tensor,
        lengths: Sequence[int],
        noise: Noise | None = None,
    ) -> Tensor:
        """Return (tokens, tags) logits for passages of these lengths, none empty."""

        def drop(values: Tensor, rate: float = HIDDEN_DROPOUT) -> Tensor:
            return noise.drop(values, rate) if noise else values

        if noise:
            features = features * noise.keep(features.shape, FEATURE_DROPOUT)
            features = features * noise.keep((len(features), 1), SPELLING_DROPOUT)
        vectors = drop(vectors, VECTOR_DROPOUT)
        hidden = F.linear(
            vectors if torch.is_autocast_enabled("cpu") else vectors.float(),
            self.meaning,
        )
        hidden = hidden + self.spelling(
            self.features(features).sum(dim=1) * SPELLING_GAIN
        )
        hidden = hidden + self.neighbours(
            _beside_neighbours(drop(F.gelu(hidden)), lengths)
        )
        with torch.autocast("cpu", enabled=False):
            remember = self._in_lanes if self.training else self._by_passage
            hidden = hidden + remember(drop(hidden).float(), lengths)
            return self.output(drop(F.gelu(hidden)))

    def _by_passage(self, hidden: Tensor, lengths: Sequence[int]) -> Tensor:
        packed = pack_sequence(list(hidden.split(list(lengths))), enforce_sorted=False)
        return torch.cat(unpack_sequence(self.memory(packed)[0]))

    def _in_lanes(self, hidden: Tensor, lengths: Sequence[int]) -> Tensor:
        """Ignore the passages' edges: lanes of one length train much faster."""
        lanes = F.pad(hidden, (0, 0, 0, -len(hidden) % LANE_TOKENS))
        remembered, _ = self.memory(lanes.view(-1, LANE_TOKENS, WIDTH))
        return remembered.flatten(0, 1)[: len(hidden)]


def _beside_neighbours(hidden: Tensor, lengths: Sequence[int]) -> Tensor:
    """Return (tokens, 3 * width): the token before, this one and the next, or zeros."""
    has_next = torch.ones(len(hidden), 1, dtype=hidden.dtype)
    has_next[np.cumsum(lengths) - 1] = 0
    before = (hidden * has_next).roll(1, dims=0)
    return torch.cat([before, hidden, hidden.roll(-1, dims=0) * has_next], dim=1)
