"""From embeddings of unit length, (texts, width), to logits, (texts, classes)."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

SCALE = 16.0
RELATION_UNITS = 16


class Head(nn.Module):
    """A linear layer."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(classes, width))
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        return SCALE * embeddings @ self.vectors.T + self.bias

    def study(self, embed_examples: Callable[[], Tensor], targets: Tensor) -> None:
        """Look at the labelled examples afresh, if the head compares with them."""

    def quiz(self, embeddings: Tensor, examples: Tensor) -> Tensor:
        """The logits of some of the labelled examples, whose numbers are given."""
        return self(embeddings)


class RelationHead(Head):
    """Scores a text against the sum of each class's examples.

    Sung et al. 2018, arXiv:1711.06025. The relation module starts as the cosine, and
    learns what to add to it from the pair's product. `vectors` shift the sums.
    """

    sums: Tensor

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.register_buffer("sums", torch.zeros(classes, width))
        self.hidden = nn.Linear(width, RELATION_UNITS)
        self.output = nn.Parameter(torch.zeros(RELATION_UNITS))

    def forward(self, embeddings: Tensor) -> Tensor:
        return self._relate(embeddings, self.sums)

    def study(self, embed_examples: Callable[[], Tensor], targets: Tensor) -> None:
        self._examples, self._targets = embed_examples(), targets
        self.sums = targets.T @ self._examples

    def quiz(self, embeddings: Tensor, examples: Tensor) -> Tensor:
        """The examples are left out of the sums, unless their class has no other."""
        targets = self._targets.clone()
        targets[examples] *= 1e-3
        return self._relate(embeddings, targets.T @ self._examples)

    def _relate(self, embeddings: Tensor, sums: Tensor) -> Tensor:
        classes = F.normalize(F.normalize(sums) + self.vectors)
        weights = classes[:, None] * self.hidden.weight  # (classes, units, width)
        products = torch.einsum("tw,cuw->tcu", embeddings, weights)
        learned = F.relu(SCALE * products + self.hidden.bias) @ self.output
        return SCALE * embeddings @ classes.T + learned + self.bias
