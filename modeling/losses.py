"""The terms of the combined model. Each is pure, and returns a scalar."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def ramp_up(progress: float) -> float:
    """The unlabelled terms' weight: near 0 at the start, and 1 from halfway on.

    The Gaussian ramp of Laine and Aila 2017, arXiv:1610.02242.
    """
    return math.exp(-5 * (1 - min(1.0, 2 * progress)) ** 2)


def supervised_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """Cross-entropy. `shares`, (items, classes), weighs each item in each class."""
    return -(shares * logits.log_softmax(dim=-1)).sum() / shares.sum().clamp(min=1e-6)


def consistency_loss(first: Tensor, second: Tensor) -> Tensor:
    """Two views of an item should get the same answer.

    The Pi model's term (Laine and Aila 2017). first, second: (items, classes)
    probabilities.
    """
    return (first - second).square().sum(dim=-1).mean()


def same_item_loss(first: Tensor, second: Tensor) -> Tensor:
    """An item and its perturbed self should relate with score 1.

    first, second: (items, dimensions) embeddings. Alone, this term collapses them.
    """
    return (1 - F.cosine_similarity(first, second)).square().mean()


def entropy_loss(log_probabilities: Tensor) -> Tensor:
    """Answers on unlabelled items should be decisive (Grandvalet and Bengio 2005).

    log_probabilities: (items, classes).
    """
    return -(log_probabilities.exp() * log_probabilities).sum(dim=-1).mean()


def prior_loss(probabilities: Tensor, prior: Tensor) -> Tensor:
    """A batch's mean answer should match the classes' shares, which averts collapse.

    KL divergence. probabilities: (items, classes); prior: (classes,), none zero.
    """
    mean = probabilities.mean(dim=0)
    return (mean * torch.log(mean / prior + 1e-8)).sum()


def divergence_loss(target: Tensor, log_probabilities: Tensor) -> Tensor:
    """KL divergence from `target`, which is log-probabilities too: (items, classes)."""
    return (target.exp() * (target - log_probabilities)).sum(dim=-1).mean()


def confident_loss(
    beliefs: Tensor, log_probabilities: Tensor, *, threshold: float, temperature: float
) -> Tensor:
    """Teach a noisy view what the clean one is sure of (Xie et al. 2020).

    Both are (items, classes) log-probabilities. A temperature near 0 makes `beliefs`
    hard labels (Lee 2013). No gradient flows into them.
    """
    beliefs = beliefs.detach()
    sure = beliefs.amax(dim=-1).exp() >= threshold
    targets = (beliefs / temperature).softmax(dim=-1)
    # Averaged over the whole batch, the term stays small while few items pass.
    return -((targets * log_probabilities).sum(dim=-1) * sure).mean()
