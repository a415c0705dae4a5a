"""New examples between and beside the labelled ones, in any space of embeddings.

Each function takes a batch, `embeddings` (items, dimensions) and `targets`
(items, classes), and returns one of the same shapes. Gradients flow through.
"""

from collections.abc import Callable

import torch
from torch import Generator, Tensor

Interpolation = Callable[[Tensor, Tensor, Generator], tuple[Tensor, Tensor]]

MOVE = 0.5


def mixup(
    embeddings: Tensor, targets: Tensor, generator: Generator
) -> tuple[Tensor, Tensor]:
    """Blend each example with another, keeping at least half of its own.

    Zhang et al. 2018, arXiv:1710.09412, on sentence embeddings as in Guo et al. 2019,
    arXiv:1905.08941. The shares follow Beta(1/2, 1/2), folded onto its upper half.
    """
    others = torch.randperm(len(targets), generator=generator)
    angles = torch.rand(len(targets), 1, generator=generator) * torch.pi / 4
    shares = angles.sin().square()
    return (
        embeddings.lerp(embeddings[others], shares.to(embeddings)),
        targets.lerp(targets[others], shares.to(targets)),
    )


def move_features(
    embeddings: Tensor, targets: Tensor, generator: Generator
) -> tuple[Tensor, Tensor]:
    """Add to each example the difference between two that share an answer.

    The pair may be of another class, so a class of one example gains variety too.
    The "linear delta" of Kumar et al. 2019, arXiv:1910.04176.
    """
    first = torch.randperm(len(targets), generator=generator)
    second = _partners(targets, generator)[first]
    return embeddings + MOVE * (embeddings[first] - embeddings[second]), targets


def _partners(targets: Tensor, generator: Generator) -> Tensor:
    """For each row, another with the same targets, or itself if it has none."""
    _, kinds = targets.cpu().unique(dim=0, return_inverse=True)
    shuffled = torch.randperm(len(kinds), generator=generator)
    by_kind = shuffled[kinds[shuffled].argsort(stable=True)]
    partners = torch.empty_like(by_kind)
    for rows in by_kind.split(kinds.bincount().tolist()):
        partners[rows] = rows.roll(1)
    return partners


INTERPOLATIONS: dict[str, Interpolation] = {
    "mixup": mixup,
    "feature-moves": move_features,
}
