"""The relation network's free pair: a text and its perturbed self relate with score 1.

Sung et al. 2018, arXiv:1711.06025, with the views of Laine and Aila 2017.
"""

from torch import Tensor

from modeling.losses import same_item_loss
from modeling.toolbox.steps import Step, Term

WEIGHT = 1.0


class SameItem(Term):
    def loss(self, step: Step) -> Tensor:
        first, second = step.first.embeddings, step.second.embeddings
        # Less their mean, the views gain nothing if all texts move to one point.
        mean = (first + second).mean(dim=0) / 2
        questions = step.first.log_answers.shape[1]  # The other terms average these.
        return WEIGHT * same_item_loss(first - mean, second - mean) / questions
