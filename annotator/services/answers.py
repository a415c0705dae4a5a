"""Giving, correcting and taking back an answer."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from annotator.models import Answer, AnswerMark, Passage, Project, Source, User
from annotator.services import leases
from annotator.services.errors import Refused
from annotator.services.finals import settle
from annotator.services.jobs import request_job
from annotator.services.shapes import checked_marks
from annotator.services.suggestions import suggestion_for, to_json
from modeling.types import Mark

OWN = [Source.PERSON, Source.BULK]  # A review stands beside its author's own answer.


def answers_by(user: User, project: Project) -> QuerySet[Answer]:
    """The user's answers that still stand, newest first."""
    mine = Answer.objects.current().filter(project=project, author=user)
    return mine.filter(source__in=OWN).order_by("-pk")


def own_answer(user: User, project: Project, answer_id: int) -> Answer:
    return get_object_or_404(project.answers, pk=answer_id, author=user, source__in=OWN)


@transaction.atomic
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
    marks = checked_marks(passage, marks)
    if skipped and marks:
        raise Refused("An answer has labels or is a skip, but not both.")
    _lock(passage)
    mine = passage.answers.current().filter(author=user, source__in=OWN)
    if previous := mine.first():
        if (previous.skipped, previous.as_marks()) == (skipped, marks):
            return previous
        mine.supersede()
    lease = passage.leases.filter(holder=user).first()
    suggestion = suggestion_for(lease) if lease else None
    answer = passage.answers.create(
        project=passage.project,
        author=user,
        skipped=skipped,
        suggestion=to_json(suggestion) if suggestion else None,
        seconds=seconds,
    )
    AnswerMark.objects.bulk_create(
        AnswerMark(answer=answer, label_id=label, start=start, end=end)
        for label, start, end in marks
    )
    if lease:
        leases.vacate(lease, skipped=skipped)
    settle(passage)
    _count_towards_batch(passage.project, helps=not skipped)
    return answer


@transaction.atomic
def withdraw_answer(answer: Answer) -> None:
    """Undo: the answer stops counting, and its passage comes back to its author."""
    _lock(answer.passage)
    if Answer.objects.filter(pk=answer.pk).supersede():
        settle(answer.passage)
        leases.give_back(answer)


def _lock(passage: Passage) -> None:
    """Take turns on a passage. SQLite does so already, for the whole database."""
    Passage.objects.select_for_update(no_key=True).values("pk").get(pk=passage.pk)


def _count_towards_batch(project: Project, *, helps: bool) -> None:
    row = Project.objects.filter(pk=project.pk)
    row.update(answers_given=F("answers_given") + 1)
    project.answers_given += 1
    batch_is_full = row.filter(
        answers_given__gte=F("answers_at_last_round") + F("batch_size")
    )
    stalled = project.needs_second_label and helps
    if stalled or batch_is_full.exists() or not leases.work_remains(project):
        row.update(answers_at_last_round=F("answers_given"))
        request_job(project, "round")
