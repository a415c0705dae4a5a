"""How well people agree, from counts: alpha, kappa and pairwise F1.

An answer is a set of marks, and two answers lie as far apart as the number of marks
that only one of them has. With one label per item that is the nominal distance, so
alpha and kappa are the usual ones. It also makes each a sum over the labels.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from modeling.types import Mark

Opinion = frozenset[Mark]
Unit = Mapping[int, Opinion]
"""What each person, by id, said of one passage."""


@dataclass
class Tally:
    """Counts by label over passages that the same or different people answered."""

    units: int = 0
    opinions: int = 0
    unanimous: int = 0
    given: Counter[int] = field(default_factory=Counter)
    # Over all pairs of answers: the marks that both have, and that only one has.
    shared: Counter[int] = field(default_factory=Counter)
    unshared: Counter[int] = field(default_factory=Counter)
    # `unshared`, weighted so that each answer counts once however many it meets.
    mismatch: dict[int, float] = field(default_factory=dict)

    def add(self, opinions: Sequence[Opinion]) -> None:
        people = len(opinions)
        self.units += 1
        self.opinions += people
        self.unanimous += len(set(opinions)) == 1
        for mark in frozenset().union(*opinions):
            votes = sum(mark in opinion for opinion in opinions)
            self.given[mark.label] += votes
            self.shared[mark.label] += votes * (votes - 1) // 2
            if split := votes * (people - votes):
                self.unshared[mark.label] += split
                before = self.mismatch.get(mark.label, 0)
                self.mismatch[mark.label] = before + split / (people - 1)

    def alpha(self, labels: Iterable[int]) -> float | None:
        """Krippendorff's alpha. None when every answer is alike on these labels.

        Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability".
        """
        observed = expected = 0.0
        for label in labels:
            given = self.given[label]
            observed += self.mismatch.get(label, 0)
            expected += given * (self.opinions - given) / (self.opinions - 1)
        return 1 - observed / expected if expected else None

    def f1(self, labels: Iterable[int]) -> float | None:
        """Micro-F1 of each answer against each other one. Spans must match exactly.

        Hripcsak and Rothschild 2005, "Agreement, the F-Measure, and Reliability in
        Information Retrieval".
        """
        matched = total = 0
        for label in labels:
            matched += 2 * self.shared[label]
            total += 2 * self.shared[label] + self.unshared[label]
        return matched / total if total else None


@dataclass
class Pair:
    """Counts over the passages that both of two people answered."""

    units: int = 0
    same: int = 0
    unshared: int = 0
    first: Counter[int] = field(default_factory=Counter)
    second: Counter[int] = field(default_factory=Counter)

    def add(self, first: Opinion, second: Opinion) -> None:
        self.units += 1
        self.same += first == second
        self.unshared += len(first ^ second)
        for counts, opinion in [(self.first, first), (self.second, second)]:
            for mark in opinion:
                counts[mark.label] += 1

    def kappa(self) -> float | None:
        """Cohen 1960, "A Coefficient of Agreement for Nominal Scales"."""
        expected = sum(
            self.first[label] * (self.units - self.second[label])
            + self.second[label] * (self.units - self.first[label])
            for label in self.first | self.second
        )
        return 1 - self.unshared * self.units / expected if expected else None

    def f1(self) -> float | None:
        total = self.first.total() + self.second.total()
        return 1 - self.unshared / total if total else None


def tally(units: Iterable[Unit]) -> Tally:
    """A passage that only one person answered says nothing, and is left out."""
    counts = Tally()
    for unit in units:
        if len(unit) > 1:
            counts.add(list(unit.values()))
    return counts


def pairs(units: Iterable[Unit]) -> dict[tuple[int, int], Pair]:
    found: dict[tuple[int, int], Pair] = {}
    for unit in units:
        for one, other in combinations(sorted(unit), 2):
            if (one, other) not in found:
                found[one, other] = Pair()
            found[one, other].add(unit[one], unit[other])
    return found
