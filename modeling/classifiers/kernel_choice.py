"""Suit the kernel to a project: how much words count, and how much neighbours do."""

from dataclasses import replace

import numpy as np
from scipy import linalg, special

from modeling.classifiers.arrays import evenness
from modeling.classifiers.kernel import Kernel, regress
from modeling.classifiers.relation import BALANCE
from modeling.classifiers.space import Points
from modeling.classifiers.survey import Survey
from modeling.types import Vectors

MOST_EXAMPLES = 600
NOISE = 0.15
WORD_SHARES = np.array([0.15, 0.35, 0.55, 0.75])
# How far from what the texts' length suggests the best share is expected to be.
WORD_SHARE_SPREAD = 0.12
PAIRS = 1500
# Cohen's kappa between neighbours, from where smoothing harms to where it helps. It is
# about 0.75 for topics and intents, and 0.35 for a writer's stance.
KAPPA = (0.42, 0.6)
# On a very uneven pool, the smallest classes have too few items to be their own
# neighbours, and only this much smoothing is kept.
EVENNESS = (0.2, 0.5)
KEPT = (0.15, 1.0)


def choose_smoothing(
    examples: Points, targets: Vectors, survey: Survey, rng: np.random.Generator
) -> float:
    """Smooth as far as an unsmoothed model gives neighbours the same answer."""
    if not survey.neighbours.size:
        return 0.0
    some = rng.permutation(len(examples))[:MOST_EXAMPLES]
    regression, _ = regress(
        Kernel(survey.word_share, smoothing=0.0),
        examples[some],
        targets[some],
        np.full(len(some), NOISE, dtype=np.float32),
        leave_out=some[:0],
        rng=rng,
    )
    rows = rng.choice(survey.anchors, PAIRS)
    beside = survey.neighbours[rows, rng.choice(survey.neighbours.shape[1], PAIRS)]
    scores = regression.scores(survey.points[np.concatenate([rows, beside])])
    counts = targets[some].sum(axis=0)
    answers = (scores * (counts + 1) ** -BALANCE).argmax(axis=1)
    sizes = np.bincount(answers, minlength=len(counts))
    by_chance = np.square(sizes / len(answers)).sum()
    disagreement = (answers[:PAIRS] != answers[PAIRS:]).mean()
    kappa = 1 - disagreement / max(1 - by_chance, 1e-6)
    kept = np.interp(evenness(sizes[counts + sizes > 0]), EVENNESS, KEPT)
    return float(np.interp(kappa, KAPPA, (0, 1)) * kept)


def with_likeliest_word_share(
    kernel: Kernel, examples: Points, targets: Vectors, rng: np.random.Generator
) -> Kernel:
    """Average the shares by their marginal likelihood.

    Unlike a cross-validated score, that is not misled by the examples being hard ones.
    """
    if not targets.any():
        return kernel
    rows = rng.permutation(len(examples))[:MOST_EXAMPLES]
    examples, targets = examples[rows], targets[rows]
    meaning, words = (replace(kernel, word_share=s)(examples, examples) for s in (0, 1))
    beliefs = -(((WORD_SHARES - kernel.word_share) / WORD_SHARE_SPREAD) ** 2) / 2
    for place, share in enumerate(WORD_SHARES):
        matrix = (1 - share) * meaning + share * words + NOISE * np.eye(len(rows))
        root = linalg.cholesky(matrix, lower=True)
        misfit = np.square(linalg.solve_triangular(root, targets, lower=True)).sum()
        beliefs[place] -= (
            len(rows) / 2 * np.log(misfit + 1e-9) + np.log(root.diagonal()).sum()
        )
    return replace(kernel, word_share=float(special.softmax(beliefs) @ WORD_SHARES))
