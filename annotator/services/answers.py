"""Giving, correcting and taking back an answer."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import (
    Answer,
    AnswerMark,
    Offer,
    Passage,
    Project,
    Role,
    Source,
    User,
)
from annotator.services import leases, rows, seats
from annotator.services.batches import count_answer, take_turn, turn
from annotator.services.errors import Refused
from annotator.services.finals import settle
from annotator.services.prepared import Prepared, Slot
from annotator.services.reserve import keep_in_sample
from annotator.services.shapes import checked_marks
from annotator.services.suggestions import offer_of
from modeling.types import Mark

# A review stands beside its author's own answer.
OWN = [Source.PERSON, Source.BULK, Source.TEST]


def answers_by(user: User, project: Project) -> QuerySet[Answer]:
    """The user's answers that still stand, newest first."""
    mine = Answer.objects.current().filter(project=project, author=user)
    return mine.filter(source__in=OWN).order_by("-pk")


@Prepared
def last_answer_id(user: Slot, project: Slot) -> QuerySet[Answer, int]:
    return answers_by(user, project).values_list("pk", flat=True)[:1]


def overruled_answers(user: User, project: Project) -> QuerySet[Answer]:
    return answers_by(user, project).filter(overruled=True)


def own_answer(user: User, project: Project, answer_id: int) -> Answer:
    return get_object_or_404(project.answers, pk=answer_id, author=user, source__in=OWN)


def passage_for(user: User, role: Role, project: Project, passage_id: int) -> Passage:
    """An annotator reaches only the passages that the queue has given them.

    Otherwise they could read the whole corpus, and undo any label by contradicting it.
    """
    query = _given_passage if role < Role.REVIEWER else _any_passage
    if not (passage := query.first(project, passage_id, user)):
        raise Http404("No Passage matches the given query.")
    passage.project = project
    if project.task == "spans":  # They are checked against its text.
        leases.fetch_item(passage)
    return passage


@Prepared
def _any_passage(project: Slot, pk: Slot) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, pk=pk)


@Prepared
def _given_passage(project: Slot, pk: Slot, user: Slot) -> QuerySet[Passage]:
    offered = Offer.objects.filter(passage=OuterRef("pk"), user=user)
    answered = Answer.objects.filter(passage=OuterRef("pk"), author=user)
    return _any_passage.build(project, pk).filter(Exists(offered) | Exists(answered))


def submit_answer(
    passage: Passage,
    user: User,
    marks: Iterable[Mark] = (),
    *,
    skipped: bool = False,
    seconds: float | None = None,
) -> Answer:
    """Store an answer, or correct the user's last. Sending it again changes nothing.

    It needs no lease: an answer that comes after its lease has expired is kept.
    """
    with turn(passage.project):
        marks = checked_marks(passage, marks)
        return _submit(passage, user, marks, skipped=skipped, seconds=seconds)


def _submit(
    passage: Passage,
    user: User,
    marks: list[Mark],
    *,
    skipped: bool,
    seconds: float | None,
) -> Answer:
    project = passage.project
    if skipped and marks:
        raise Refused("An answer has labels or is a skip, but not both.")
    if seconds is not None and not math.isfinite(seconds):
        raise Refused("The time taken must be a number of seconds.")
    source: str = Source.PERSON
    if previous := _standing_answer.first(passage, user):
        if (previous.skipped, previous.as_marks()) == (skipped, marks):
            return previous
        _take_back(previous)
        source = Source.TEST if previous.source == Source.TEST else source
    if offer := offer_of.first(passage, user):
        source = offer.source
        rows.delete(offer)
    answer = store_answer(
        passage,
        marks,
        author=user,
        source=source,
        skipped=skipped,
        suggestion=offer.suggestion if offer else None,
        seconds=seconds,
    )
    seats.vacate(passage, user, skipped=skipped)
    if passage.assignee_id == user.pk:
        rows.update(passage, assignee=None)
    settle(passage)
    stalled = project.needs_second_label and not skipped
    count_answer(project, urgent=stalled or not leases.work_remains(project))
    return answer


@Prepared
def _standing_answer(passage: Slot, user: Slot) -> QuerySet[Answer]:
    mine = Answer.objects.current().filter(passage=passage, author=user)
    return mine.filter(source__in=OWN).order_by("pk")


def store_answer(passage: Passage, marks: Sequence[Mark], **fields: Any) -> Answer:
    answer = rows.insert(Answer(project=passage.project, passage=passage, **fields))
    if not (passage.served or answer.skipped):
        keep_in_sample(passage)
    for label, start, end in marks:
        rows.insert(AnswerMark(answer=answer, label_id=label, start=start, end=end))
    return answer


@transaction.atomic
def withdraw_answer(answer: Answer) -> None:
    """Undo: the answer stops counting, and its passage comes back to its author."""
    take_turn(answer.project)
    if answer.author and Answer.objects.current().filter(pk=answer.pk).exists():
        _take_back(answer)
        settle(answer.passage)
        leases.give_back(answer, answer.author)


def _take_back(answer: Answer) -> None:
    """The author's own review goes too, or their change of mind would change nothing.

    Another's review freezes the answers that it judged.
    """
    current = Answer.objects.current().filter(passage=answer.passage_id)
    reviews = current.filter(source=Source.REVIEW)
    judged = reviews.filter(pk__gt=answer.pk).exclude(author=answer.author)
    if not answer.skipped and judged.exists():
        raise Refused(
            "A reviewer has settled this item, so your answer stays as it is. "
            "Flag the item if you disagree."
        )
    current.filter(author=answer.author, source__in=[*OWN, Source.REVIEW]).supersede()
