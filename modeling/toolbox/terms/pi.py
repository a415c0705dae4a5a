"""The Pi model: Laine and Aila 2017, arXiv:1610.02242."""

from torch import Tensor

from modeling.losses import consistency_loss
from modeling.toolbox.steps import Step, Term

WEIGHT = 2.0


class Pi(Term):
    """Two perturbed views of a text should get the same answer."""

    def loss(self, step: Step) -> Tensor:
        first, second = step.first.log_answers, step.second.log_answers
        return WEIGHT * consistency_loss(first.exp(), second.exp())
