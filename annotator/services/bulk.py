"""Labelling many items in one go."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.models import (
    Answer,
    AnswerMark,
    BulkChange,
    Passage,
    Project,
    Side,
    Source,
    User,
)
from annotator.services.answers import OWN
from annotator.services.batches import take_turn
from annotator.services.changes import finish_change
from annotator.services.errors import Refused
from annotator.services.events import counted, listed
from annotator.services.finals import counting_answers, final_marks
from annotator.services.labels import label_names
from annotator.services.shapes import checked_marks
from modeling.types import Mark

MOST_AT_ONCE = 1000


class Labelled(NamedTuple):
    change: BulkChange | None  # None: every item had those labels already.
    labelled: int
    reserved: int  # Left as they were.


def label_in_bulk(
    project: Project,
    user: User,
    labels: Mapping[int, Collection[int]],
    *,
    keep_others: bool = False,
) -> Labelled:
    """`mark_in_bulk`, for labels on whole passages."""
    marks = {pk: [Mark(label) for label in ids] for pk, ids in labels.items()}
    return mark_in_bulk(project, user, marks, keep_others=keep_others)


@transaction.atomic
def mark_in_bulk(
    project: Project,
    user: User,
    marks: Mapping[int, Collection[Mark]],
    *,
    keep_others: bool = False,
) -> Labelled:
    """Give each passage, by id, its marks. Over others' answers, it is a review.

    Reserved passages are left alone. Were the easy ones labelled here, they would
    either score with a hint or drop out of the sample, and both would bias it.
    """
    take_turn(project)
    names = _checked_names(project, marks, keep_others=keep_others)
    chosen = project.passages.published().filter(pk__in=marks)
    sides = dict(chosen.values_list("pk", "side"))
    if len(sides) < len(marks):
        raise Refused("Some of those items are not in this project. Reload the page.")
    if project.task == "spans":
        _check_spans(chosen, marks)
    had = {pk: set(final) for pk, final in final_marks(chosen).items()}
    pool = [pk for pk, side in sides.items() if side == Side.POOL]
    wanted = {
        pk: {*marks[pk], *(had.get(pk, ()) if keep_others else ())} for pk in pool
    }
    wanted = {pk: new for pk, new in wanted.items() if new != had.get(pk)}
    if not wanted:
        return Labelled(None, 0, len(sides) - len(pool))

    own = Q(author=user, source__in=OWN)
    standing = Answer.objects.current().filter(passage__in=wanted)
    replaced = list(
        standing.filter(own | Q(source=Source.REVIEW)).values_list("pk", flat=True)
    )
    Answer.objects.filter(pk__in=replaced).supersede()
    given = _give(project, user, wanted)
    used = sorted({names[mark.label] for pk in wanted for mark in marks[pk]})
    change = finish_change(
        project,
        user,
        _summary(project, wanted, used),
        passages=wanted,
        given=given,
        replaced=replaced,
    )
    return Labelled(change, len(wanted), len(sides) - len(pool))


def _checked_names(
    project: Project, marks: Mapping[int, Collection[Mark]], *, keep_others: bool
) -> dict[int, str]:
    given = [mark for own in marks.values() for mark in own]
    if project.task != "spans" and any(mark.start is not None for mark in given):
        raise Refused("This project labels whole items. Send labels, not spans.")
    if project.task == "spans" and keep_others:
        raise Refused("Spans cannot be added in bulk. Give all of each passage's.")
    if not 0 < len(marks) <= MOST_AT_ONCE:
        raise Refused(f"Choose between 1 and {MOST_AT_ONCE:,} items.")
    several = keep_others or any(len(set(own)) > 1 for own in marks.values())
    if several and project.task == "classify":
        raise Refused("This project takes one label per item. Choose one.")
    names = label_names(project)
    if any(mark.label not in names for mark in given):
        raise Refused("That label is not in this project. Reload and choose again.")
    return names


def _check_spans(
    passages: QuerySet[Passage], marks: Mapping[int, Collection[Mark]]
) -> None:
    marked = passages.filter(pk__in=[pk for pk in marks if marks[pk]])
    for passage in marked.prefetch_related("item"):
        # It could overlap a span that its neighbour gets in the same go.
        if any((mark.end or 0) > passage.end for mark in marks[passage.pk]):
            raise Refused("A span that runs past its passage is marked in the editor.")
        checked_marks(passage, marks[passage.pk])


def _summary(project: Project, given: dict[int, set[Mark]], names: list[str]) -> str:
    if project.task != "spans":
        what = listed(names) if names else "having no label"
        return f"labelled {counted(len(given), 'item')} as {what}"
    spans = sum(map(len, given.values()))
    what = counted(spans, "span") if spans else "no entities"
    return f"confirmed {what} in {counted(len(given), 'passage')}"


def _give(project: Project, user: User, marks: dict[int, set[Mark]]) -> list[int]:
    others = counting_answers().filter(passage__in=marks)
    answered = set(others.values_list("passage", flat=True))
    answers = Answer.objects.bulk_create(
        Answer(
            project=project,
            passage_id=pk,
            author=user,
            source=Source.REVIEW if pk in answered else Source.BULK,
        )
        for pk in marks
    )
    AnswerMark.objects.bulk_create(
        AnswerMark(answer=answer, label_id=label, start=start, end=end)
        for answer in answers
        for label, start, end in marks[answer.passage_id]
    )
    return [answer.pk for answer in answers]
