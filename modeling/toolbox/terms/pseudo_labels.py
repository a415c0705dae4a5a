"""Pseudo-labelling: Lee 2013, with the threshold of Sohn et al. 2020."""

from torch import Tensor

from modeling.losses import confident_loss
from modeling.toolbox.steps import Step, Term

WEIGHT = 1.0
THRESHOLD = 0.8


class PseudoLabels(Term):
    """What the model is sure of in a whole text is the label of its perturbed view."""

    def loss(self, step: Step) -> Tensor:
        beliefs = step.beliefs_about(step.readings)
        return WEIGHT * confident_loss(
            beliefs, step.first.log_answers, threshold=THRESHOLD, temperature=1e-3
        )
