"""Hold out each part of the answers in turn, with nothing like it left to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling.duplicates import duplicate_groups
from modeling.types import Passage, Rows

FOLDS = 3
SHARES = (1.0, 0.5, 0.25)  # Of the other folds' answers: the points of a curve.
FITS_EACH = FOLDS * len(SHARES)
FEWEST_ANSWERS = 30
FEWEST_GROUPS = 3 * FOLDS


class TooAlike(ValueError):
    pass


@dataclass(frozen=True)
class Fold:
    held_out: Rows
    groups: Rows  # Of the held-out rows. Those of a group are not independent.
    pool: Rows  # What a learner may read: the `answered` rows first, shuffled.
    answered: int

    def count_at(self, share: float) -> int:
        return round(share * self.answered)


def make_folds(passages: Sequence[Passage], answered: int) -> list[Fold]:
    """The first `answered` passages have answers."""
    twins = duplicate_groups([passage.text for passage in passages])
    twins = np.where(twins < 0, np.arange(len(twins)), twins)
    groups = _groups(passages, twins, answered)
    rng = np.random.default_rng(0)
    fold_of = _deal(groups[:answered], rng)
    order = np.r_[rng.permutation(answered), answered : len(passages)]
    folds = []
    for number in range(FOLDS):
        held_out = np.flatnonzero(fold_of == number)
        alike = np.isin(groups, groups[held_out]) | np.isin(twins, twins[held_out])
        pool = order[~alike[order]]
        folds.append(Fold(held_out, groups[held_out], pool, int(sum(pool < answered))))
    return folds


def _groups(passages: Sequence[Passage], twins: Rows, answered: int) -> Rows:
    """A document's passages stay together, unless there are too few documents."""
    firsts: dict[str, int] = {}
    by_document = twins[
        [firsts.setdefault(each.document, row) for row, each in enumerate(passages)]
    ]
    for groups in (by_document, twins):
        if len(np.unique(groups[:answered])) >= FEWEST_GROUPS:
            return groups
    raise TooAlike(
        f"A comparison needs {FEWEST_GROUPS} labelled texts that are not copies of "
        "each other. Label some different ones."
    )


def _deal(groups: Rows, rng: np.random.Generator) -> Rows:
    """Each group goes to the emptiest fold, the largest group first."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of, filled = np.empty(len(sizes), dtype=np.intp), np.zeros(FOLDS, dtype=int)
    for group in np.lexsort([rng.random(len(sizes)), -sizes]):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[places]
