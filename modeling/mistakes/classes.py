"""Judge labels on whole items.

Each answer is left out of two exact models: a kernel regression, and the classes'
means. A few weights turn their scores into chances of the true label, fitted together
with how often people slip. Bayes' rule then says how probably each answer is a slip.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from modeling.classifiers.arrays import blocks, evenness, unit
from modeling.classifiers.kernel import Kernel, regress
from modeling.classifiers.survey import survey_pool
from modeling.types import Mark, Pool, Vectors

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
    evidence, means = _leave_each_out(pool, targets)
    judge = _judge_one_label if exclusive else _judge_several_labels
    scores, chosen = judge(*map(torch.from_numpy, (evidence, targets, means)))
    return [
        (score, [mark for column in np.flatnonzero(row) for mark in classes[column]])
        for score, row in zip(scores.tolist(), chosen.numpy(), strict=True)
    ]


def _leave_each_out(pool: Pool, targets: Vectors) -> tuple[Vectors, Vectors]:
    """Return (answers, classes, 2) of evidence, and the classes' mean directions."""
    found = survey_pool([passage.text for passage in pool.passages], pool.vectors)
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
    return np.stack([regressed, cosines], axis=-1).astype(np.float32), unit(sums)


def _judge_one_label(
    evidence: Tensor, targets: Tensor, means: Tensor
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

    def verdicts() -> tuple[Tensor, Tensor]:
        chances = torch.cat([joint(rows) for rows in blocks(len(given))]).double()
        others = chances * (1 - targets)
        judged = sizes[given] >= FEWEST_EXAMPLES
        return judged * others.sum(dim=1) / chances.sum(dim=1), others.argmax(dim=1)

    _maximise(log_posterior, [weights, shares], answers=len(given))
    ways[..., 2] *= sizes / (sizes + HALF_TRUSTED_SIZE)
    calibrated, likeliest = verdicts()
    # The order gains from two corrections, which would leave the chances too low. The
    # model's own confusions pass for near slips, so those count only if they dominate;
    # and among many classes, the means know better than the regression which are far,
    # unless the classes are uneven in size, of which the means know nothing.
    ways[..., 2] *= shares[1:].softmax(dim=0)[1] ** 2
    trust = max(LEAST_REGRESSION_TRUST, 2 / len(means), 1 - evenness(sizes.numpy()))
    weights[0] += math.log(trust)
    places = verdicts()[0].argsort(stable=True).argsort()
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
