"""Mean teacher: Tarvainen and Valpola 2017, arXiv:1703.01780."""

from copy import deepcopy

import torch
from torch import Tensor

from modeling.losses import consistency_loss
from modeling.toolbox.network import Network
from modeling.toolbox.steps import Step, Term

WEIGHT = 4.0
DECAY = 0.95


class MeanTeacher(Term):
    """The model should agree with a running average of its own weights."""

    def begin(self, network: Network, beliefs: Tensor) -> None:
        self.teacher = deepcopy(network).requires_grad_(False)

    def loss(self, step: Step) -> Tensor:
        student = step.network.state_dict()
        for name, average in self.teacher.state_dict().items():
            if average.is_floating_point():
                average.lerp_(student[name], 1 - DECAY)
        with torch.no_grad():
            taught = self.teacher.answer(self.teacher.gather(step.readings, step.rng))
        return WEIGHT * consistency_loss(step.first.log_answers.exp(), taught.exp())
