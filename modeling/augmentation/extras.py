"""What a learner is given besides the answers. Light, like `types`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from modeling.types import (
    Answers,
    LabelText,
    Learner,
    Model,
    Pool,
    Progress,
    Rows,
    ignore_progress,
)


@dataclass(frozen=True)
class Extras:
    """They have no row in the project's pool, so nothing can queue or export them."""

    pool: Pool = field(default_factory=lambda: Pool([]))
    answers: Answers = field(default_factory=dict)  # For every row of `pool`.
    # For each interpolation, the answered rows to apply it to: rare ones many times.
    interpolated: Mapping[str, Rows] = field(default_factory=dict)


NO_EXTRAS = Extras()


class LearnerOfExtras(Learner, Protocol):
    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
        extras: Extras = NO_EXTRAS,
    ) -> Model | None:
        """Train on the extras too, but neither calibrate nor validate on them."""
        ...
