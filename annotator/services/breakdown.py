"""Where the model is wrong: by label, by pair of labels, and example by example."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import Label, Passage, Project, Scorecard
from annotator.services.label_searches import searches_in
from modeling.scoring.intervals import MIN_EXAMPLES_OF_A_LABEL, Estimate
from modeling.scoring.outcomes import Kind, Outcome
from modeling.types import Mark

MIN_TRAINING_EXAMPLES = 3


@dataclass(frozen=True)
class LabelRow:
    label: Label
    trained: int  # Training examples.
    examples: int  # How often people gave it in the scoring sample,
    said: int  # and how often the model did.
    right: int
    f1: Estimate | None
    kinds: dict[str, int]
    sought: bool

    @property
    def precision(self) -> float | None:
        return self.right / self.said if self.said >= MIN_EXAMPLES_OF_A_LABEL else None

    @property
    def recall(self) -> float | None:
        return self.right / self.examples if self.f1 else None

    @property
    def mistakes(self) -> int:
        return self.examples + self.said - 2 * self.right


class Confusion(NamedTuple):
    wanted: Label
    found: Label
    times: int
    examples: int  # Of the wanted label.


@dataclass(frozen=True)
class Breakdown:
    rows: list[LabelRow]
    confusions: list[Confusion]  # The commonest first.
    kinds: dict[str, int]

    @property
    def scarce(self) -> list[LabelRow]:
        """The labels with too few examples to learn from, the fewest first."""
        few = (r for r in self.rows if r.trained < MIN_TRAINING_EXAMPLES)
        return sorted((r for r in few if not r.label.retired), key=lambda r: r.trained)


class Example(NamedTuple):
    passage: Passage
    outcome: Outcome


def breakdown_of(project: Project) -> Breakdown:
    card = Scorecard.objects.filter(project=project)
    labels = project.labels.only("project", "name", "hue", "retired").in_bulk()
    sought = set(searches_in(project).values_list("label", flat=True))
    rows: list[LabelRow] = []
    confusions: list[Confusion] = []
    kinds: Counter[str] = Counter()
    for stored in card.values_list("labels", flat=True).first() or []:
        if not (label := labels.get(stored["id"])):
            continue
        right, spurious, missed = stored["counts"]
        row = LabelRow(
            label,
            trained=stored["trained"],
            examples=right + missed,
            said=right + spurious,
            right=right,
            f1=stored["f1"] and Estimate(*stored["f1"]),
            kinds=_of_every_kind(stored["kinds"]),
            sought=label.pk in sought,
        )
        rows.append(row)
        kinds.update(stored["kinds"])
        confusions += [
            Confusion(label, labels[other], times, row.examples)
            for other, times in stored["taken_for"]
            if other in labels
        ]
    confusions.sort(key=lambda pair: (-pair.times, pair.examples))
    return Breakdown(rows, confusions, _of_every_kind(kinds))


def _of_every_kind(counts: dict[str, int]) -> dict[str, int]:
    return {kind.value: counts.get(kind, 0) for kind in Kind}


def find_outcomes(
    project: Project,
    *,
    kind: str = "",
    wanted: int | None = None,
    found: int | None = None,
    about: int | None = None,
) -> list[tuple[int, Outcome]]:
    """Passage ids with outcomes, mistakes first. `about`: a label's, either way."""
    card = Scorecard.objects.filter(project=project).values_list("outcomes", flat=True)
    chosen = []
    for pk, (name, *marks) in card.first() or []:
        labels = [mark and mark[0] for mark in marks]
        if (
            kind in ("", name)
            and wanted in (None, labels[0])
            and found in (None, labels[1])
            and (about is None or (about in labels and name != Kind.RIGHT))
        ):
            outcome = Outcome(Kind(name), *(mark and Mark(*mark) for mark in marks))
            chosen.append((pk, outcome))
    return sorted(chosen, key=lambda pair: pair[1].kind == Kind.RIGHT)


def with_passages(outcomes: Sequence[tuple[int, Outcome]]) -> list[Example]:
    ids = [pk for pk, _ in outcomes]
    passages = Passage.objects.published().prefetch_related("item").in_bulk(ids)
    return [
        Example(passages[pk], outcome) for pk, outcome in outcomes if pk in passages
    ]
