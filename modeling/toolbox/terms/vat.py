"""Virtual adversarial training: Miyato et al. 2017, arXiv:1605.07725."""

import numpy as np
import torch
from torch import Tensor

from modeling.losses import divergence_loss
from modeling.toolbox.network import Batch
from modeling.toolbox.readings import DOCUMENT
from modeling.toolbox.steps import Step, Term

WEIGHT = 1.0
# Both are shares of the length of a text's features. bfloat16 would lose a finer probe.
PROBE = 0.05
REACH = 0.1


class VirtualAdversary(Term):
    """A text's answer should survive the small change that it is most sensitive to."""

    def loss(self, step: Step) -> Tensor:
        batch, target = step.first.batch, step.first.log_answers.detach()
        moved = batch._replace(features=batch.features + worst_change(step))
        return WEIGHT * divergence_loss(target, step.network.answer(moved))


def worst_change(step: Step) -> Tensor:
    """One step of power iteration, from a random direction."""
    batch, target = step.first.batch, step.first.log_answers.detach()
    features = batch.features.detach()
    noise = step.rng.standard_normal(features.shape, dtype=np.float32)
    probe = PROBE * _as_long_as(batch, torch.from_numpy(noise).to(features))
    probed = batch._replace(features=features + probe.requires_grad_())
    divergence = divergence_loss(target, step.network.answer(probed))
    [slope] = torch.autograd.grad(divergence, probe)
    return REACH * _as_long_as(batch, slope)


def _as_long_as(batch: Batch, change: Tensor) -> Tensor:
    """Scale each text's part of a change to the length of that text's features."""
    sizes = torch.from_numpy(batch.layout.sizes(DOCUMENT)).to(change.device)
    wanted, found = (
        torch.segment_reduce(each.norm(dim=1).square(), "sum", lengths=sizes)
        for each in (batch.features.detach(), change)
    )
    scales = (wanted / found.clamp(min=1e-30)).sqrt()
    return change * scales.repeat_interleave(sizes)[:, None]
