"""The relation module: how likely an item is to belong to a class, given their scores.

As in a relation network (Sung et al. 2018, arXiv:1711.06025), one small network serves
every class, so a new class needs no new layer. It reads similarities, not embeddings,
and learns from leave-one-out scores, which makes its probabilities calibrated.
"""

import torch
from torch import Tensor, nn

from modeling.classifiers.outcomes import Outcome
from modeling.classifiers.settings import Settings

# The network corrects a straight line from score to logit, for the likeliest classes.
CANDIDATES = 8
FEATURES = 5
HIDDEN = 16
# A regression's scores grow with a class's examples; this power of them is taken out.
BALANCE = 0.3
STEPS = 30


class Relation(nn.Module):
    counts: Tensor

    def __init__(
        self, counts: Tensor, outcome: Outcome, generator: torch.Generator
    ) -> None:
        """`counts` is the number of examples of each class."""
        super().__init__()
        self.register_buffer("counts", counts)
        self.outcome = outcome
        self.slope, self.intercept = outcome.line(len(counts))
        self.line = nn.Parameter(torch.zeros(3))
        self.hidden = nn.Parameter(torch.randn(FEATURES, HIDDEN, generator=generator))
        self.bias = nn.Parameter(torch.randn(HIDDEN, generator=generator) / 2)
        self.output = nn.Parameter(torch.zeros(HIDDEN))

    def forward(self, scores: Tensor, left_out: Tensor | float = 0.0) -> Tensor:
        """Turn (items, classes) scores into logits.

        `left_out` is 1 where an item is itself one of a class's examples.
        """
        counts = (self.counts - left_out).expand_as(scores)
        sizes = (counts + 0.5).clamp(min=1) / (self.counts.mean() + 0.5).clamp(min=1)
        scores = scores * sizes**-BALANCE
        best, classes = scores.topk(min(CANDIDATES, scores.shape[1]))
        first, second = best[:, :1], best[:, 1:2].sum(dim=1, keepdim=True)
        # Each is scaled to vary by about 1.
        features = [
            2 * best,
            2 * (best - torch.where(best == first, second, first)),
            2 * scores.clamp(min=0).sum(dim=1, keepdim=True).expand_as(best) - 2,
            sizes.gather(1, classes).log() / 2,
            (counts.gather(1, classes) == 0).float(),
        ]
        hidden = torch.tanh(torch.stack(features, dim=-1) @ self.hidden + self.bias)
        steeper, higher, if_unseen = self.line
        logits = (
            self.slope * steeper.exp() * scores
            + (self.intercept + 4 * higher)
            + 2 * if_unseen * (counts == 0)
        )
        return logits.scatter_add(1, classes, hidden @ self.output)

    def fit(self, scores: Tensor, targets: Tensor, settings: Settings) -> None:
        """`scores`, each with its own example left out, are (examples, classes)."""
        network = [self.hidden, self.bias, self.output]
        optimizer = torch.optim.Adam(
            [
                {"params": [self.line], "lr": settings.relation_line_rate},
                {"params": network, "lr": settings.relation_network_rate},
            ],
            betas=(0.7, 0.99),
            fused=True,
        )
        for _ in range(STEPS if len(scores) else 0):
            # With few examples, this holds the module near the line it started from.
            penalty = 4 * self.line.square().sum() + 10 * self.output.square().sum()
            optimizer.zero_grad()
            (self.outcome.loss(self(scores, targets), targets) + penalty).backward()
            optimizer.step()
        self.requires_grad_(False)
