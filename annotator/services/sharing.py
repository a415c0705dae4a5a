"""Sharing out the work: how many people answer an item, and who."""

from collections.abc import Collection, Mapping

import numpy as np
from django.db import transaction
from django.db.models import Case, Count, Exists, F, OuterRef, QuerySet, TextField, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.db.models.lookups import Exact

from annotator.models import Answer, Import, Passage, Project, Side, Source, User
from annotator.services.batches import take_turn, turn
from annotator.services.catalogue import ids_of
from annotator.services.database import let_others_write
from annotator.services.errors import Refused
from annotator.services.events import counted, record_event
from annotator.services.finals import counting_answers, settle_all
from annotator.services.jobs import request_job
from annotator.services.leases import open_passages
from modeling.types import Progress

MOST_PEOPLE = 10
MOST_KNOWN_PERCENT = 50
MOST_ASSIGNED_AT_ONCE = 20_000
CHUNK = 2000


def change_sharing(project: Project, *, by: User, **settings: int) -> None:
    """Set any of `answers_wanted`, `overlap_percent` and `known_percent`."""
    with turn(project):
        project.refresh_from_db()
        if any(getattr(project, name) != value for name, value in settings.items()):
            Project.objects.filter(pk=project.pk).update(**settings)
            project.refresh_from_db()
            record_event(project, by, _described(project))
        if not settings.keys() - {"known_percent"}:
            return
        # Even if nothing changed, so that saving again finishes what a job did not.
        if project.passages.values("pk")[CHUNK : CHUNK + 1]:
            request_job(project, "share")
        else:
            apply_overlap(project, project.passages.all())


def share_every_passage(project: Project, progress: Progress) -> None:
    """A chunk at a time, so that others go on labelling."""
    ids = np.sort(ids_of(project.passages.all()))
    for done in range(0, len(ids), CHUNK):
        progress(done, len(ids))
        chunk = Passage.objects.filter(pk__in=ids[done : done + CHUNK].tolist())
        apply_overlap(project, chunk)
        let_others_write()


def _described(project: Project) -> str:
    return (
        f"asked for {counted(project.answers_wanted, 'answer')} on "
        f"{project.overlap_percent}% of the items, with {project.known_percent}% "
        "known answers in the queue"
    )


def share_import(origin: Import) -> None:
    origin.project.refresh_from_db(fields=["answers_wanted"])
    if origin.project.answers_wanted > 1:
        apply_overlap(origin.project, origin.passages.all())


def apply_overlap(project: Project, passages: QuerySet[Passage]) -> None:
    """Make the passages want as many answers as the project's settings say.

    The draw's last digits choose: they are random, have no bearing on the order of the
    queue, and keep the chosen passages chosen when the share grows.
    """
    with turn(project):
        project.refresh_from_db(fields=["answers_wanted", "overlap_percent"])
        passages = passages.alias(lot=F("draw") % 100)
        shared = passages.filter(lot__lt=project.overlap_percent)
        _want(shared, project.answers_wanted)
        _want(passages.filter(lot__gte=project.overlap_percent), 1)


def _want(passages: QuerySet[Passage], people: int) -> None:
    changing = passages.exclude(wanted=people)
    by_people = counting_answers().filter(passage=OuterRef("pk"), source=Source.PERSON)
    answered = list(changing.filter(Exists(by_people)).values_list("pk", flat=True))
    changing.update(
        wanted=people, missing=Case(When(missing=0, then=0), default=people)
    )
    settle_all(answered)


@transaction.atomic
def assign(
    project: Project,
    assignee: User,
    *,
    by: User,
    count: int = MOST_ASSIGNED_AT_ONCE,
    origin: int | None = None,
    meta: Mapping[str, str] | None = None,
    items: Collection[int] | None = None,
) -> int:
    """Keep up to `count` open passages for one person, and return how many.

    Naming items takes them from whoever had them. Reserved passages are never assigned:
    they must be answered in their own order, or the model's score would not be honest.
    """
    take_turn(project)
    if not project.memberships.filter(user=assignee).exists():
        raise Refused(f"{assignee} is not in this project. Invite them first.")
    theirs = Answer.objects.current().filter(passage=OuterRef("pk"), author=assignee)
    chosen = open_passages(project).filter(side=Side.POOL)
    chosen = chosen.filter(~Exists(theirs.exclude(source=Source.MODEL)))
    chosen = (
        chosen.filter(assignee=None) if items is None else chosen.filter(item__in=items)
    )
    if origin:
        chosen = chosen.filter(origin=origin)
    for column, value in (meta or {}).items():
        cell = Cast(KeyTextTransform(column, "item__meta"), TextField())
        chosen = chosen.filter(Exact(cell, value))
    first = chosen.order_by("draw").values("pk")[:count]
    assigned = Passage.objects.filter(pk__in=first).update(assignee=assignee)
    if not assigned:
        raise Refused("No open item matches, so nothing was assigned.")
    record_event(project, by, f"assigned {counted(assigned, 'item')} to {assignee}")
    request_job(project, "round")  # For their suggestions.
    return assigned


@transaction.atomic
def unassign(project: Project, user_id: int, *, by: User) -> None:
    """It asks for no membership, which the Django admin may have deleted."""
    take_turn(project)
    if freed := project.passages.filter(assignee=user_id).update(assignee=None):
        assignee = User.objects.get(pk=user_id)
        record_event(project, by, f"took {counted(freed, 'item')} back from {assignee}")


def assigned_counts(project: Project) -> dict[int, int]:
    """How many passages wait for each person, by their id."""
    waiting = Passage.objects.filter(project=project, assignee__isnull=False)
    return dict(waiting.values_list("assignee").annotate(Count("pk")).order_by())


def next_assigned(project: Project) -> list[int]:
    """The passages that people will reach next, so that a round can predict them."""
    return [
        pk
        for assignee in assigned_counts(project)
        for pk in Passage.objects.filter(project=project, assignee=assignee)
        .order_by("draw")
        .values_list("pk", flat=True)[: 3 * project.batch_size]
    ]
