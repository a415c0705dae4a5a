"""What a term that learns from unlabelled text is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from modeling.methods import Method
from modeling.toolbox.network import Batch, Network
from modeling.toolbox.readings import Reading
from modeling.toolbox.shelf import Shelf


class View(NamedTuple):
    batch: Batch
    embeddings: Tensor  # (texts, width)
    log_answers: Tensor  # (texts, questions, choices)


@dataclass
class Step:
    """A batch of unlabelled texts. Terms share its views, each made on first use."""

    network: Network
    readings: Sequence[Reading]
    rng: np.random.Generator

    @cached_property
    def first(self) -> View:
        return self.view_of(self.readings)

    @cached_property
    def second(self) -> View:
        return self.view_of(self.readings)

    def view_of(self, readings: Sequence[Reading]) -> View:
        batch = self.network.gather(readings, self.rng)
        embeddings = self.network.embed(batch)
        logits = self.network.head(embeddings)
        return View(batch, embeddings, self.network.log_answers(logits))

    @torch.no_grad()
    def beliefs_about(self, readings: Sequence[Reading]) -> Tensor:
        """The log answers for whole texts, with no noise and no gradient."""
        logits = self.network.head(self.network.embed_whole(readings))
        return self.network.log_answers(logits)


@dataclass
class Term(ABC):
    """Made once for a pool, so it may keep what it works out between fits."""

    shelf: Shelf
    method: Method

    def begin(self, network: Network, beliefs: Tensor) -> None:  # noqa: B027
        """Called in each fit, with the log answers so far on a sample of the pool."""

    @abstractmethod
    def loss(self, step: Step) -> Tensor:
        """A scalar, already weighted."""
