"""A transformer for each level of a document: words, sentences and paragraphs.

The hierarchy and its attention pooling are from Yang et al. 2016, "Hierarchical
Attention Networks", with transformers as in Pappagari et al. 2019, arXiv:1910.10781.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from modeling.toolbox.models.vectors import feed_forward
from modeling.toolbox.network import Batch, Embedder

HEADS = 2
HEAD_WIDTH = 16
HIDDEN = 64
PLACES = 32


class Level(nn.Module):
    """One transformer layer that all of a level's groups share, then attention pooling.

    It starts as the mean of a group's leaves. Only attention sees any padding.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.places = nn.Embedding(PLACES, 3 * HEADS * HEAD_WIDTH)
        self.project = nn.Linear(width, 3 * HEADS * HEAD_WIDTH)
        self.mix = nn.Linear(HEADS * HEAD_WIDTH, width, bias=False)
        self.change = feed_forward(width, HIDDEN)
        self.worth = nn.Linear(width, 1, bias=False)
        for layer in (self.places, self.mix, self.worth):
            nn.init.zeros_(layer.weight)

    def forward(
        self, members: Tensor, masses: Tensor, sizes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """From (members, width) and their counts of leaves, to the same for groups."""
        groups = torch.repeat_interleave(sizes)
        places = torch.arange(len(groups)).to(sizes) - (sizes.cumsum(0) - sizes)[groups]
        members = members + self._attend(members, groups, places, sizes)
        members = members + self.change(members)
        weights = masses * torch.sigmoid(self.worth(members))

        def total(values: Tensor) -> Tensor:
            sums = values.new_zeros(len(sizes), values.shape[1])
            return sums.index_add(0, groups, values)

        return total(weights * members) / (total(weights) + 1e-9), total(masses)

    def _attend(
        self, members: Tensor, groups: Tensor, places: Tensor, sizes: Tensor
    ) -> Tensor:
        projected = self.project(self.norm(members))
        projected = projected + self.places(places.clamp(max=PLACES - 1))
        longest = int(sizes.max())
        slots = groups * longest + places
        padded = projected.new_zeros(len(sizes) * longest, projected.shape[1])
        padded = padded.index_copy(0, slots, projected)
        queries, keys, values = padded.view(-1, longest, 3, HEADS, HEAD_WIDTH).permute(
            2, 0, 3, 1, 4
        )
        real = torch.arange(longest).to(sizes) < sizes[:, None, None, None]
        attended = F.scaled_dot_product_attention(queries, keys, values, real)
        attended = attended.transpose(1, 2).reshape(len(padded), -1)
        return self.mix(attended.index_select(0, slots))


class Hierarchy(Embedder):
    """`levels` are those whose groups it pools, lowest first."""

    def __init__(self, width: int, levels: Sequence[int]) -> None:
        super().__init__()
        self.width, self.levels = width, levels
        self.layers = nn.ModuleList(Level(width) for _ in levels)

    def forward(self, batch: Batch) -> Tensor:
        members, below = batch.features, None
        masses = members.new_ones(len(members), 1)
        for level, layer in zip(self.levels, self.layers, strict=True):
            sizes = torch.from_numpy(batch.layout.sizes(level, counting=below))
            members, masses = layer(members, masses, sizes.to(members.device))
            below = level
        return members
