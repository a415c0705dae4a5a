"""What became of each mark: found, missed, invented, or confused with another."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import NamedTuple

from modeling.types import Mark


class Kind(StrEnum):
    RIGHT = "right"
    WRONG_LABEL = "wrong_label"
    WRONG_EDGE = "wrong_edge"
    MISSED = "missed"
    SPURIOUS = "spurious"


class Outcome(NamedTuple):
    kind: Kind
    wanted: Mark | None
    found: Mark | None

    @property
    def label(self) -> int:
        """The one that was wanted, if one was."""
        return next(mark.label for mark in (self.wanted, self.found) if mark)


def compare(truth: Collection[Mark], predicted: Collection[Mark]) -> list[Outcome]:
    """Pair a passage's marks, the closest kinds of match first. Each is used once."""
    wanted, found = sorted(set(truth)), sorted(set(predicted))
    outcomes = []
    for kind, matches in _MATCHES:
        for mark in list(wanted):
            if other := next((m for m in found if matches(mark, m)), None):
                wanted.remove(mark)
                found.remove(other)
                outcomes.append(Outcome(kind, mark, other))
    outcomes += [Outcome(Kind.MISSED, mark, None) for mark in wanted]
    return outcomes + [Outcome(Kind.SPURIOUS, None, mark) for mark in found]


_MATCHES: list[tuple[Kind, Callable[[Mark, Mark], bool]]] = [
    (Kind.RIGHT, lambda one, other: one == other),
    (
        Kind.WRONG_EDGE,
        lambda one, other: one.label == other.label and one.overlaps(other),
    ),
    (Kind.WRONG_LABEL, Mark.overlaps),
]
