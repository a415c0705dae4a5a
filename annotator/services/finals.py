"""The final label: the one rule that training, scores and exports all read.

It is the reviewer's answer, else the one on which all people and imports agree, else
none. Skips and the model's answers never count.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from annotator.models import Answer, Passage, Project, Source
from modeling.types import Mark


def settle(passage: Passage) -> None:
    """Derive `final` and `missing` again, after any change to a passage's answers."""
    answers = list(
        passage.answers.current()
        .filter(skipped=False)
        .exclude(source=Source.MODEL)
        .order_by("pk")
    )
    passage.final = _final_of(answers)
    decided = any(answer.source != Source.PERSON for answer in answers)
    passage.missing = 0 if decided else max(0, passage.wanted - len(answers))
    passage.save(update_fields=["final", "missing"])
    if not passage.missing:
        passage.leases.all().delete()


def _final_of(answers: Sequence[Answer]) -> Answer | None:
    if reviews := [answer for answer in answers if answer.source == Source.REVIEW]:
        return reviews[-1]
    if answers and all(a.as_marks() == answers[0].as_marks() for a in answers[1:]):
        return answers[0]
    return None


def labelled_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, final__isnull=False)


def final_marks(passages: QuerySet[Passage]) -> dict[int, list[Mark]]:
    """The final marks by passage id, for those of the passages that have a final."""
    rows = passages.filter(final__isnull=False).values_list(
        "pk", "final__marks__label", "final__marks__start", "final__marks__end"
    )
    marks: dict[int, list[Mark]] = defaultdict(list)
    for pk, label, start, end in rows:
        marks[pk] += [] if label is None else [Mark(label, start, end)]
    return {pk: sorted(found) for pk, found in marks.items()}
