"""The final label: the one rule that training, scores and exports all read.

It is the reviewer's answer, else the one on which all people and imports agree, else
none. Skips, the model's answers and answers to known-answer items never count.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import (
    Func,
    OuterRef,
    QuerySet,
    Subquery,
    prefetch_related_objects,
)

from annotator.models import Answer, Import, Passage, Project, Side, Source
from annotator.models.items import DISPUTED
from annotator.services import rows
from annotator.services.prepared import Prepared, Slot
from annotator.services.seats import all_seats, seats_of
from modeling.types import Mark

COUNTING = [Source.PERSON, Source.BULK, Source.REVIEW, Source.IMPORT]
CHUNK = 500


def counting_answers() -> QuerySet[Answer]:
    return Answer.objects.current().filter(skipped=False, source__in=COUNTING)


def settle(passage: Passage) -> None:
    """Derive `final` and `missing` again, after any change to a passage's answers."""
    [(passage.wanted, passage.assignee_id, earlier)] = _as_stored(passage)
    _derive([passage])
    rows.update(passage, final=passage.final, missing=passage.missing)
    if gain := passage.labelled - (earlier is not None):
        rows.add(Import, passage.origin_id, "labelled_count", gain)
    if not passage.missing:  # It wants no more answers, so it waits for nobody.
        for seat in seats_of(passage):
            rows.delete(seat)
        if passage.assignee_id:
            rows.update(passage, assignee=None)


@Prepared
def _as_stored(passage: Slot) -> QuerySet[Passage, tuple[int, int | None, int | None]]:
    return Passage.objects.filter(pk=passage).values_list("wanted", "assignee", "final")


@Prepared
def _answers_to(passages: Slot) -> QuerySet[Answer]:
    return counting_answers().filter(passage__in=passages).order_by("pk")


def settle_all(passage_ids: Sequence[int]) -> None:
    """`settle` for many passages, in a few queries for each hundred."""
    origins: set[int] = set()
    for at in range(0, len(passage_ids), CHUNK):
        chunk = Passage.objects.filter(pk__in=passage_ids[at : at + CHUNK])
        passages = list(chunk.only("wanted", "final", "missing", "assignee", "origin"))
        origins.update(passage.origin_id for passage in passages)
        before = {p.pk: (p.final_id, p.missing) for p in passages}
        _derive(passages)
        moved = [p for p in passages if p.final_id != before[p.pk][0]]
        Passage.objects.bulk_update(moved, ["final"])
        for missing in {p.missing for p in passages}:
            ids = [p.pk for p in passages if p.missing == missing != before[p.pk][1]]
            Passage.objects.filter(pk__in=ids).update(missing=missing)
        _close(passages)
    recount(Import.objects.filter(pk__in=origins))


def recount(imports: QuerySet[Import]) -> None:
    """After changing finals in any other way, on the project's turn."""
    labelled = Passage.objects.filter(
        project=OuterRef("project"), origin=OuterRef("pk"), final__isnull=False
    )
    count = labelled.annotate(count=Func("pk", function="COUNT")).values("count")
    imports.update(labelled_count=Subquery(count))


def _derive(passages: Sequence[Passage]) -> None:
    answers_on: dict[int, list[Answer]] = defaultdict(list)
    for answer in _answers_to(list(passages)) if passages else ():
        answers_on[answer.passage_id].append(answer)
    compared = [a for several in answers_on.values() if several[1:] for a in several]
    prefetch_related_objects(compared, "marks")
    turned: dict[bool, list[int]] = defaultdict(list)
    for passage in passages:
        answers = answers_on[passage.pk]
        passage.final = _final_of(answers)
        decided = any(answer.source != Source.PERSON for answer in answers)
        passage.missing = 0 if decided else max(0, passage.wanted - len(answers))
        for answer in answers:
            if answer.overruled != _overrules(passage.final, answer):
                turned[not answer.overruled].append(answer.pk)
    for overruled, ids in turned.items():
        Answer.objects.filter(pk__in=ids).update(overruled=overruled)


def _overrules(final: Answer | None, answer: Answer) -> bool:
    if final is None or final == answer:
        return False
    return final.as_marks() != answer.as_marks()


def _final_of(answers: Sequence[Answer]) -> Answer | None:
    if reviews := [answer for answer in answers if answer.source == Source.REVIEW]:
        return reviews[-1]
    if answers and all(a.as_marks() == answers[0].as_marks() for a in answers[1:]):
        return answers[0]
    return None


def _close(passages: Sequence[Passage]) -> None:
    """A passage that wants no more answers waits for nobody."""
    done = [passage for passage in passages if not passage.missing]
    all_seats().filter(passage__in=done).delete()
    if assigned := [passage.pk for passage in done if passage.assignee_id]:
        Passage.objects.filter(pk__in=assigned).update(assignee=None)


def labelled_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, final__isnull=False)


def training_passages(project: Project) -> QuerySet[Passage]:
    """The only answers from which a model may learn, or by which one may be chosen."""
    return labelled_passages(project).filter(side=Side.POOL)


def disputed_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.filter(DISPUTED, project=project)


def final_marks(passages: QuerySet[Passage]) -> dict[int, list[Mark]]:
    """The final marks by passage id, for those of the passages that have a final."""
    return _by_passage(_final_rows(passages))


def final_marks_of(passage_ids: list[int]) -> dict[int, list[Mark]]:
    return _by_passage(_final_rows_of(passage_ids))


def _final_rows(passages: QuerySet[Passage]) -> QuerySet[Passage, Any]:
    return passages.filter(final__isnull=False).values_list(
        "pk", "final__marks__label", "final__marks__start", "final__marks__end"
    )


@Prepared
def _final_rows_of(ids: Slot) -> QuerySet[Passage, Any]:
    return _final_rows(Passage.objects.filter(pk__in=ids))


def _by_passage(found: Iterable[Any]) -> dict[int, list[Mark]]:
    marks: dict[int, list[Mark]] = defaultdict(list)
    for pk, label, start, end in found:
        marks[pk] += [] if label is None else [Mark(label, start, end)]
    return {pk: sorted(each) for pk, each in marks.items()}
