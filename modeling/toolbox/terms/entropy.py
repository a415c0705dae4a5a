"""Entropy minimisation: Grandvalet and Bengio 2005."""

import torch.nn.functional as F
from torch import Tensor

from modeling.losses import entropy_loss, prior_loss
from modeling.toolbox.network import Network
from modeling.toolbox.steps import Step, Term

WEIGHT = 1.0
PRIOR_WEIGHT = 1.0


class Entropy(Term):
    """Answers should be decisive, while the classes keep their shares of the pool."""

    def begin(self, network: Network, beliefs: Tensor) -> None:
        counts = F.one_hot(beliefs.argmax(dim=-1), beliefs.shape[-1]).sum(dim=0) + 1
        self.prior = counts / counts.sum(dim=-1, keepdim=True)  # (questions, choices)

    def loss(self, step: Step) -> Tensor:
        log_answers = step.first.log_answers
        drift = prior_loss(log_answers.exp(), self.prior.to(log_answers))
        return WEIGHT * entropy_loss(log_answers) + PRIOR_WEIGHT * drift / len(
            self.prior
        )
