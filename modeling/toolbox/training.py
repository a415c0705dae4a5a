"""The one training loop: labelled examples, plus any unlabelled terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from modeling import losses
from modeling.augmentation.interpolation import Interpolation
from modeling.classifiers.guard import Guard
from modeling.toolbox.network import Network
from modeling.toolbox.readings import Reading
from modeling.toolbox.shelf import Shelf
from modeling.toolbox.steps import Step, Term
from modeling.types import Progress, Vectors

HEAD_RATE = 3e-3
WARM_UP = 0.1
# Until this share of the steps, the model's answers are not worth agreeing with.
SUPERVISED_SHARE = 0.2
CHECKS = 4
BIAS_ROUNDS = 30
EPOCHS = 4
MOST_STEPS = 3000


@dataclass(frozen=True)
class Schedule:
    least_steps: int
    labelled_batch: int
    unlabelled_batch: int
    rate: float  # The embedding module's.

    def steps(self, examples: int) -> int:
        wanted = EPOCHS * examples // self.labelled_batch
        return max(self.least_steps, min(wanted, MOST_STEPS))


@dataclass(frozen=True)
class Lesson:
    examples: Sequence[Reading]
    targets: Vectors  # (examples, classes), 1 or 0
    shelf: Shelf
    terms: Sequence[Term] = ()
    interpolations: Sequence[Interpolation] = ()


class LenientGuard(Guard):
    """Training on balanced batches overrates a skewed pool's variety at first.

    So of n classes in effective use, only the root of n must stay in use.
    """

    def __init__(
        self, parameters: Sequence[Tensor], probe: Callable[[], Tensor], classes: int
    ) -> None:
        super().__init__(parameters, probe)
        self.least_variety = (self._variety() / classes) ** 0.5


class Training:
    def __init__(
        self, network: Network, lesson: Lesson, schedule: Schedule, *, seed: int
    ) -> None:
        self.network, self.lesson, self.schedule = network, lesson, schedule
        # Two streams, so that adding a term leaves the labelled batches as they were.
        self.rng, self.unlabelled_rng = np.random.default_rng(seed).spawn(2)
        self.generator = torch.Generator().manual_seed(seed)
        self.targets = torch.from_numpy(lesson.targets).to(network.centre.device)
        # With several labels an item, full balance would make rare ones look common.
        balance = 1.0 if network.exclusive else 0.5
        self.chances = _balancing_chances(lesson.targets, balance)
        self.parameters = [p for p in network.parameters() if p.requires_grad]
        self.guard: Guard | None = None

    def run(self, progress: Progress) -> None:
        steps = self.schedule.steps(len(self.targets))
        start = int(SUPERVISED_SHARE * steps)
        groups: list[dict[str, Any]] = [
            {"params": self.network.head.parameters(), "lr": HEAD_RATE},
            {"params": self.network.embedder.parameters()},
        ]
        optimizer = torch.optim.AdamW(groups, self.schedule.rate, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda at: min((at + 1) / (WARM_UP * steps), 2 - 2 * at / steps, 1),
        )
        self._study()
        if not self.network.exclusive:
            self._start_at_base_rates()
        for step in range(steps):
            if step == start and self.lesson.terms:
                self._begin_terms()
            loss = self._labelled_loss()
            if self.guard:
                ramp = losses.ramp_up((step - start) / (steps - start))
                loss = loss + ramp * self._unlabelled_loss()
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
            optimizer.step()
            rates.step()
            progress(step + 1, steps)
            if (steps - 1 - step) % max(1, steps // CHECKS) == 0 and not self._check():
                progress(steps, steps)
                return

    @torch.no_grad()
    def _start_at_base_rates(self) -> None:
        """Else the first steps go on learning that most labels seldom apply."""
        shares = torch.from_numpy(self.chances @ self.lesson.targets)
        logits, bias = self._probe(), torch.zeros_like(shares)
        for _ in range(BIAS_ROUNDS):
            predicted = torch.sigmoid(logits + bias).mean(dim=0)
            bias += shares.logit(eps=1e-3) - predicted.logit(eps=1e-6)
        self.network.head.bias.copy_(bias)

    def _labelled_loss(self) -> Tensor:
        network = self.network
        rows = self.rng.choice(
            len(self.chances), self.schedule.labelled_batch, p=self.chances
        )
        examples = [self.lesson.examples[row] for row in rows]
        real = network.embed(network.gather(examples, self.rng)), self.targets[rows]
        made = [each(*real, self.generator) for each in self.lesson.interpolations]
        embeddings, targets = map(torch.cat, zip(real, *made, strict=True))
        logits = network.head.quiz(embeddings, torch.from_numpy(rows))
        shares = (
            targets[:, None]
            if network.exclusive
            else torch.stack([targets, 1 - targets], dim=-1)
        )
        return losses.supervised_loss(network.log_answers(logits), shares)

    def _unlabelled_loss(self) -> Tensor:
        rng = self.unlabelled_rng
        readings = self.lesson.shelf.draw(self.schedule.unlabelled_batch, rng)
        step = Step(self.network, readings, rng)
        return torch.stack([term.loss(step) for term in self.lesson.terms]).sum()

    def _begin_terms(self) -> None:
        self.guard = LenientGuard(self.parameters, self._probe, self.targets.shape[1])
        beliefs = self.network.log_answers(self._probe())
        for term in self.lesson.terms:
            term.begin(self.network, beliefs)

    def _check(self) -> bool:
        """If training has collapsed, go back to the last good parameters."""
        self._study()
        if self.guard is None or self.guard.passes():
            return True
        self._study()
        return False

    def _study(self) -> None:
        self.network.head.study(
            lambda: self.network.embed_whole(self.lesson.examples), self.targets
        )

    @torch.no_grad()
    def _probe(self) -> Tensor:
        return self.network.head(
            self.network.embed_whole(self.lesson.shelf.probe)
        ).cpu()


def _balancing_chances(targets: Vectors, balance: float) -> np.ndarray:
    """At a balance of 1, each class is drawn as often. Having none is a class."""
    classes = np.column_stack([targets, ~targets.any(axis=1)]).astype(float)
    chances = (classes / np.maximum(classes.sum(axis=0), 1)).max(axis=1) ** balance
    return chances / chances.sum()
