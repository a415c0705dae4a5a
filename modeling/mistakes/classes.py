"""Judge labels on whole items.

Each answer is left out of two exact models: a kernel regression, and the classes'
means. A few weights turn their scores into chances of the true label, fitted together
with how often people slip. Bayes' rule then says how probably each answer is a slip.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from modeling.classifiers.arrays import blocks, evenness, unit
from modeling.classifiers.kernel import Kernel, regress
from modeling.classifiers.survey import survey_pool
from modeling.types import Mark, Pool, Rows, Vectors

Verdicts = list[tuple[float, list[Mark]]]

NOISE = 0.7
MOST_FITTED = 4000
# With fewer others to compare it with, any example of a label looks out of place.
FEWEST_EXAMPLES = 3
# The prior counts as this many answers, of which this share are slips.
PRIOR_ANSWERS, PRIOR_SLIPS = 50, 0.06
NEARNESS = 15
# A small class's mean leans towards its own strays, which then pass for near slips.
HALF_TRUSTED_SIZE = 10
LEAST_REGRESSION_TRUST = 1 / 3
NEIGHBOURS_SAY, LEAST_VOTE = 2, 0.02


def judge_labels(
    pool: Pool, answers: Sequence[Sequence[Mark]], *, exclusive: bool
) -> Verdicts:
    """For each answer, how probably it is wrong, and what it should then be."""
    if exclusive:  # "No label applies" is a class like any other.
        given = [[tuple(marks)] for marks in answers]
    else:
        given = [[(mark,) for mark in marks] for marks in answers]
    classes = sorted({kind for kinds in given for kind in kinds})
    if len(classes) < 2:
        return [(0.0, list(marks)) for marks in answers]
    columns = {kind: column for column, kind in enumerate(classes)}
    targets = np.zeros((len(answers), len(classes)), dtype=np.float32)
    for row, kinds in enumerate(given):
        targets[row, [columns[kind] for kind in kinds]] = 1
    evidence, means, neighbours = map(torch.from_numpy, _leave_each_out(pool, targets))
    known = evidence, torch.from_numpy(targets), means
    scores, chosen = (
        _judge_one_label(*known, neighbours)
        if exclusive
        else _judge_several_labels(*known)
    )
    return [
        (score, [mark for column in np.flatnonzero(row) for mark in classes[column]])
        for score, row in zip(scores.tolist(), chosen.numpy(), strict=True)
    ]


def _leave_each_out(pool: Pool, targets: Vectors) -> tuple[Vectors, Vectors, Rows]:
    """Return (answers, classes, 2) of evidence, the classes' means, and neighbours."""
    found = survey_pool(pool.texts, pool.vectors)
    plain = found.points.plain
    _, regressed = regress(
        Kernel(found.word_share, smoothing=0.0),
        found.points,
        targets,
        np.full(len(targets), NOISE, dtype=np.float32),
        leave_out=np.arange(len(targets)),
        rng=np.random.default_rng(0),
    )
    sums = targets.T @ plain
    products, own = plain @ sums.T, np.square(plain).sum(axis=1, keepdims=True)
    squares = np.square(sums).sum(axis=1) - targets * (2 * products - own)
    cosines = (products - targets * own) / np.sqrt(np.maximum(squares, 1e-4))
    evidence = np.stack([regressed, cosines], axis=-1).astype(np.float32)
    return evidence, unit(sums), found.neighbours


def _judge_one_label(
    evidence: Tensor, targets: Tensor, means: Tensor, neighbours: Tensor
) -> tuple[Tensor, Tensor]:
    """An answer is right, a slip to any class, or a slip to a class nearby."""
    given, sizes = targets.argmax(dim=1), targets.sum(dim=0)
    same = torch.eye(len(means))
    near = (NEARNESS * means @ means.T).masked_fill(same > 0, -torch.inf).softmax(dim=1)
    ways = torch.stack([same, (1 - same) / (len(means) - 1), near], dim=-1)
    prior = torch.tensor([1 - PRIOR_SLIPS, PRIOR_SLIPS / 2, PRIOR_SLIPS / 2])
    weights, shares = torch.ones(2), prior.log()

    def joint(rows: Tensor | slice) -> Tensor:
        """(rows, classes): the chance that this is the class, and that the answer."""
        slips = (ways @ shares.softmax(dim=0)).T[given[rows]]
        return (evidence[rows] @ weights.exp()).softmax(dim=1) * slips

    def log_posterior(rows: Tensor) -> Tensor:
        believed = PRIOR_ANSWERS * prior @ shares.log_softmax(dim=0)
        return (
            joint(rows).sum(dim=1).log().sum() + believed - (weights - 1).square().sum()
        )

    def chances() -> Tensor:
        return torch.cat([joint(rows) for rows in blocks(len(given))])

    def doubts(chances: Tensor) -> Tensor:
        chances, judged = chances.double(), sizes[given] >= FEWEST_EXAMPLES
        return judged * (chances * (1 - targets)).sum(dim=1) / chances.sum(dim=1)

    _maximise(log_posterior, [weights, shares], answers=len(given))
    ways[..., 2] *= sizes / (sizes + HALF_TRUSTED_SIZE)
    believed = F.normalize(chances(), p=1, eps=1e-30)
    calibrated, likeliest = doubts(believed), (believed * (1 - targets)).argmax(dim=1)
    # The order gains from three corrections, which would spoil the chances. The model's
    # own confusions pass for near slips, so those count only if they dominate.
    near_share, uneven = shares[1:].softmax(dim=0)[1], 1 - evenness(sizes.numpy())
    ways[..., 2] *= near_share**2
    # Among many even classes, the means know better than the regression which are far.
    weights[0] += math.log(max(LEAST_REGRESSION_TRUST, 2 / len(means), uneven))
    # Random slips swamp a rare class and drag its mean along, but not the neighbours.
    votes = sum(believed[column] for column in neighbours.T) / max(1, len(neighbours.T))
    say = NEIGHBOURS_SAY * uneven * (1 - near_share) ** 2
    order = doubts(chances() * (votes + LEAST_VOTE) ** say)
    places = order.argsort(stable=True).argsort()
    return calibrated.sort().values[places], same[likeliest]


def _judge_several_labels(
    evidence: Tensor, targets: Tensor, means: Tensor
) -> tuple[Tensor, Tensor]:
    """Each label may have been forgotten, or given without cause."""
    sizes = targets.sum(dim=0)
    rarity = (sizes / len(targets)).log()
    weights, line, slips = (
        torch.ones(2),
        torch.tensor([-2.0, 0.0]),
        torch.full([2], -3.0),
    )

    def joint(rows: Tensor | slice) -> tuple[Tensor, Tensor]:
        """(rows, labels), twice: the chances of the answer, if right and if wrong."""
        logits = evidence[rows] @ weights.exp() + line[0] + line[1] * rarity
        true, false = logits.sigmoid(), (-logits).sigmoid()
        forgotten, stray = slips[0].sigmoid(), slips[1].sigmoid() / len(means)
        given = targets[rows] > 0
        right = torch.where(given, true * (1 - forgotten), false * (1 - stray))
        return right, torch.where(given, false * stray, true * forgotten)

    def log_posterior(rows: Tensor) -> Tensor:
        believed = PRIOR_ANSWERS * (PRIOR_SLIPS * slips - slips.exp().log1p()).sum()
        likelihood = torch.add(*joint(rows)).log().sum()
        return likelihood + believed - (weights - 1).square().sum()

    _maximise(log_posterior, [weights, line, slips], answers=len(targets))
    right, wrong = joint(slice(None))
    chances = wrong / (right + wrong) * (sizes >= FEWEST_EXAMPLES)
    scores = chances.max(dim=1).values
    flipped = chances >= scores.clamp(max=0.5)[:, None]
    return scores, (targets > 0) ^ (flipped & (chances > 0))


def _maximise(
    objective: Callable[[Tensor], Tensor], parameters: list[Tensor], *, answers: int
) -> None:
    """Fit the parameters in place, on a sample of the rows."""
    order = torch.randperm(answers, generator=torch.Generator().manual_seed(0))
    rows = order[:MOST_FITTED]
    optimiser = torch.optim.LBFGS(
        [parameter.requires_grad_() for parameter in parameters],
        max_iter=30,
        line_search_fn="strong_wolfe",
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = -objective(rows) / len(rows)
        value.backward()
        return value.detach()

    optimiser.step(loss)
    for parameter in parameters:
        parameter.requires_grad_(False)
