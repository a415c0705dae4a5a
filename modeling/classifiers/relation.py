"""The relation module: how likely an item is to belong to a class, given their scores.

As in a relation network (Sung et al. 2018, arXiv:1711.06025), one small network serves
every class, so a new class needs no new layer. It reads similarities, not embeddings,
and learns from leave-one-out scores, which makes its probabilities calibrated.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from modeling.classifiers.settings import Settings

CANDIDATES = 8
FEATURES = 5
HIDDEN = 16
MOST_EXAMPLES = 1500


class Relation(nn.Module):
    counts: Tensor
    line: Tensor

    def __init__(
        self, counts: Tensor, line: Tensor, generator: torch.Generator | None = None
    ) -> None:
        """`line` is the slope and intercept, from score to logit, to start from."""
        super().__init__()
        self.register_buffer("counts", counts)
        self.register_buffer("line", line)
        self.shift = nn.Parameter(torch.zeros(3))
        self.hidden = nn.Parameter(torch.randn(FEATURES, HIDDEN, generator=generator))
        self.bias = nn.Parameter(torch.randn(HIDDEN, generator=generator) / 2)
        self.output = nn.Parameter(torch.zeros(HIDDEN))

    def forward(
        self, scores: Tensor, counts: Tensor | None = None, balance: float = 0.25
    ) -> Tensor:
        """Turn (items, classes) scores into logits."""
        counts = (self.counts if counts is None else counts).expand_as(scores)
        sizes = (counts + 0.5).clamp(min=1) / (self.counts.mean() + 0.5).clamp(min=1)
        scores = scores * sizes**-balance
        best, classes = scores.topk(min(CANDIDATES, scores.shape[1]))
        rival = torch.where(
            best == best[:, :1], best[:, 1:2].sum(1, keepdim=True), best[:, :1]
        )
        features = torch.stack(
            [
                2 * best,
                2 * (best - rival),
                2 * scores.clamp(min=0).sum(dim=1, keepdim=True).expand_as(best) - 2,
                sizes.gather(1, classes).log() / 2,
                (counts.gather(1, classes) == 0).float(),
            ],
            dim=-1,
        )
        related = torch.tanh(features @ self.hidden + self.bias) @ self.output
        slope, intercept = self.line
        logits = slope * self.shift[0].exp() * scores + intercept + 4 * self.shift[1]
        logits = logits + 2 * self.shift[2] * (counts == 0)
        return logits.scatter_add(1, classes, related)


def train_relation(
    left_out: Tensor,
    targets: Tensor,
    line: Tensor,
    loss: Callable[[Tensor, Tensor], Tensor],
    settings: Settings,
    generator: torch.Generator,
) -> Relation:
    """`left_out` and `targets` are (examples, classes); `loss` sums over examples."""
    relation = Relation(targets.sum(dim=0), line, generator)
    rows = torch.randperm(len(targets), generator=generator)[:MOST_EXAMPLES]
    left_out, targets = left_out[rows], targets[rows]
    others = relation.counts - targets
    optimizer = torch.optim.Adam(
        [
            {"params": [relation.shift], "lr": 0.05},
            {"params": [relation.hidden, relation.bias, relation.output]},
        ],
        lr=settings.relation_rate,
        betas=(0.7, 0.99),
        fused=True,
    )
    for _ in range(settings.relation_steps if len(rows) else 0):
        # With few examples, this holds the module near the line it started from.
        penalty = (
            8 * relation.shift.square().sum()
            + relation.output.square().sum() / settings.relation_decay
        )
        optimizer.zero_grad()
        (
            loss(relation(left_out, others, settings.balance), targets) + penalty
        ).backward()
        optimizer.step()
    return relation.requires_grad_(False)
