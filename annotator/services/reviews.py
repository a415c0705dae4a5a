"""A reviewer's verdict on a passage. It stands above the answers, which all stay."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.models import Answer, Passage, Project, Source, User
from annotator.services.answers import store_answer
from annotator.services.batches import count_answer, take_turn
from annotator.services.comments import open_flags
from annotator.services.errors import Refused
from annotator.services.finals import counting_answers, settle
from annotator.services.shapes import checked_marks
from modeling.types import Mark


def reviews_of(project: Project) -> QuerySet[Answer]:
    """The reviews that stand, newest first."""
    standing = Answer.objects.current().filter(project=project, source=Source.REVIEW)
    return standing.order_by("-pk")


def own_review(user: User, project: Project, answer_id: int) -> Answer:
    mine = project.answers.filter(author=user, source=Source.REVIEW)
    return get_object_or_404(mine, pk=answer_id)


@transaction.atomic
def review(
    passage: Passage,
    reviewer: User,
    marks: Iterable[Mark],
    *,
    seen: int | None = None,
) -> Answer:
    """Give the passage its final label. Sending it again changes nothing.

    `seen` is the id of the newest answer that the reviewer was shown, or 0 for none.
    """
    project = passage.project
    take_turn(project)
    marks = checked_marks(passage, marks)
    standing = counting_answers().filter(passage=passage).order_by("pk")
    last = standing.filter(source=Source.REVIEW).last()
    repeats = last and (last.author, last.as_marks()) == (reviewer, marks)
    if last and repeats and not open_flags(project).filter(passage=passage).exists():
        return last
    if seen is not None and (unseen := standing.filter(pk__gt=seen).last()):
        did = "settled" if unseen.source == Source.REVIEW else "answered"
        raise Refused(
            f"{unseen.author} {did} that item while you looked at it, "
            "so your choice was not saved."
        )
    now = timezone.now()
    standing.filter(source=Source.REVIEW, author=reviewer).update(superseded_at=now)
    verdict = store_answer(
        passage, marks, author=reviewer, source=Source.REVIEW, created_at=now
    )
    settle(passage)
    count_answer(project)
    return verdict


@transaction.atomic
def withdraw_review(verdict: Answer) -> None:
    """Undo: the passage is as it was, with the review that this one replaced."""
    take_turn(verdict.project)
    if Answer.objects.filter(pk=verdict.pk).supersede():
        verdict.passage.answers.filter(
            source=Source.REVIEW,
            author=verdict.author,
            superseded_at=verdict.created_at,
        ).update(superseded_at=None)
        settle(verdict.passage)
        count_answer(verdict.project)
