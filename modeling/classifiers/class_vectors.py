"""A vector per class, moved by the unlabelled pool: the Pi model's part of the learner.

A class starts as the sum of its examples. Training moves it towards the middle of
its cluster, under all the terms of `modeling.losses`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from modeling import losses
from modeling.classifiers.guard import Guard
from modeling.classifiers.settings import Settings
from modeling.classifiers.space import Points

SMOOTHING = 0.4
SCALE = 14.0
STEPS = 40
RATE = 0.005
BATCH = 320
TEXT_BATCH = 64
MOST_EXAMPLES = 512
STEPS_A_CHECK = 10


class Unlabelled(NamedTuple):
    vectors: Tensor  # (items, dimensions)
    neighbours: Tensor  # (items, neighbours), rows of `vectors`
    originals: Tensor  # (views, dimensions)
    perturbed: Tensor  # (views, dimensions): the same texts, less sentences and words


@dataclass(frozen=True)
class ClassVectors:
    vectors: Tensor  # (classes, dimensions)
    emphasis: Tensor  # (dimensions,): the embedding module, a weight per dimension

    def logits(self, items: Tensor) -> Tensor:
        classes = F.normalize(self.vectors * self.emphasis) * self.emphasis * SCALE
        lengths = (items.square() @ self.emphasis.square()).add(1e-8).sqrt()
        return items @ classes.T / lengths[:, None]


def inputs_of(points: Points) -> Tensor:
    """Less smoothed than the kernel's, so that the two make different mistakes."""
    return torch.from_numpy(points.smoothed_by(SMOOTHING))


def train_class_vectors(
    examples: Tensor,
    memberships: Tensor,
    pool: Unlabelled,
    prior: Tensor,
    settings: Settings,
    generator: torch.Generator,
) -> ClassVectors:
    """`memberships` is (examples, classes), with some weight in every class."""
    shares = memberships / memberships.sum(dim=0)
    vectors = F.normalize(shares.T @ examples).requires_grad_()
    emphasis = torch.ones(examples.shape[1], requires_grad=True)
    logits = ClassVectors(vectors, emphasis).logits
    optimizer = torch.optim.Adam([vectors, emphasis], fused=True)

    def draw(count: int, size: int) -> Tensor:
        return torch.randint(count, (size,), generator=generator)

    # Drawing a mask costs more than a step's products, so they are drawn once.
    masks = torch.rand(2 * BATCH, examples.shape[1], generator=generator)
    masks = (masks >= settings.dropout).float()
    probe = pool.vectors[draw(len(pool.vectors), 2048)]
    guard = Guard([vectors, emphasis], lambda: logits(probe))
    for step in range(STEPS):
        progress = step / STEPS
        optimizer.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - progress))
        taught = torch.randperm(len(examples), generator=generator)[:MOST_EXAMPLES]
        rows = draw(len(pool.vectors), BATCH)
        beside = pool.neighbours[rows, draw(pool.neighbours.shape[1], BATCH)]
        views = draw(len(pool.originals), TEXT_BATCH)
        originals, perturbed = pool.originals[views], pool.perturbed[views]

        pairs = pool.vectors[torch.cat([rows, beside])] * masks
        log_answers = logits(pairs).log_softmax(dim=-1)
        answers = log_answers.exp()
        by_view = logits(torch.cat([originals, perturbed])).softmax(dim=-1)
        same_item = losses.same_item_loss(originals * emphasis, perturbed * emphasis)
        unlabelled = (
            settings.neighbour_consistency * losses.consistency_loss(*answers.chunk(2))
            + settings.text_consistency * losses.consistency_loss(*by_view.chunk(2))
            + settings.same_item * same_item
            + settings.entropy * losses.entropy_loss(log_answers)
            + settings.prior * losses.prior_loss(answers, prior)
        )
        weight = losses.ramp_up(progress) if settings.ramped else 1
        supervised = losses.supervised_loss(logits(examples[taught]), shares[taught])
        optimizer.zero_grad()
        (supervised + weight * unlabelled).backward()
        optimizer.step()
        if (step + 1) % STEPS_A_CHECK == 0 and not guard.passes():
            break
    return ClassVectors(vectors.detach(), emphasis.detach())
