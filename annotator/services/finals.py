"""The final label: the one rule that training, scores and exports all read.

It is the reviewer's answer, else the one on which all people and imports agree, else
none. Skips, the model's answers and answers to known-answer items never count.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet, prefetch_related_objects

from annotator.models import Answer, Passage, Project, Source
from annotator.models.items import DISPUTED
from annotator.services.seats import all_seats
from modeling.types import Mark

COUNTING = [Source.PERSON, Source.BULK, Source.REVIEW, Source.IMPORT]
CHUNK = 500


def counting_answers() -> QuerySet[Answer]:
    return Answer.objects.current().filter(skipped=False, source__in=COUNTING)


def settle(passage: Passage) -> None:
    """Derive `final` and `missing` again, after any change to a passage's answers."""
    passage.refresh_from_db(fields=["wanted", "assignee"])  # They may have changed.
    _derive([passage])
    passage.save(update_fields=["final", "missing"])
    _close([passage])


def settle_all(passage_ids: Sequence[int]) -> None:
    """`settle` for many passages, in a few queries for each hundred."""
    for at in range(0, len(passage_ids), CHUNK):
        rows = Passage.objects.filter(pk__in=passage_ids[at : at + CHUNK])
        passages = list(rows.only("wanted", "final", "missing", "assignee"))
        before = {p.pk: (p.final_id, p.missing) for p in passages}
        _derive(passages)
        moved = [p for p in passages if p.final_id != before[p.pk][0]]
        Passage.objects.bulk_update(moved, ["final"])
        for missing in {p.missing for p in passages}:
            ids = [p.pk for p in passages if p.missing == missing != before[p.pk][1]]
            Passage.objects.filter(pk__in=ids).update(missing=missing)
        _close(passages)


def _derive(passages: Sequence[Passage]) -> None:
    answers_on: dict[int, list[Answer]] = defaultdict(list)
    for answer in counting_answers().filter(passage__in=passages).order_by("pk"):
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


def disputed_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.filter(DISPUTED, project=project)


def final_marks(passages: QuerySet[Passage]) -> dict[int, list[Mark]]:
    """The final marks by passage id, for those of the passages that have a final."""
    rows = passages.filter(final__isnull=False).values_list(
        "pk", "final__marks__label", "final__marks__start", "final__marks__end"
    )
    marks: dict[int, list[Mark]] = defaultdict(list)
    for pk, label, start, end in rows:
        marks[pk] += [] if label is None else [Mark(label, start, end)]
    return {pk: sorted(found) for pk, found in marks.items()}
