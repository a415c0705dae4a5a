"""The queue: who gets which passage next."""

from collections.abc import Iterator
from random import Random

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.models import (
    Answer,
    Import,
    Item,
    Lease,
    Offer,
    Passage,
    Project,
    Role,
    Side,
    Source,
    User,
)
from annotator.models.items import PARTLY_ANSWERED
from annotator.services import rows
from annotator.services.batches import close_batch, turn
from annotator.services.known_answers import ready_to_serve
from annotator.services.prepared import Prepared, Slot
from annotator.services.seats import all_seats, expiry, extra_seat, is_free, take_seat
from annotator.services.status import progress_of
from annotator.services.suggestions import offer_of, suggestion_for, to_json


def lease_next(project: Project, user: User) -> Lease | None:
    """Return the passage that the user holds, else lease the most useful free one."""
    with turn(project):
        lease = _renew(project, user)
        # Else each look walks the import's hidden rows, and holds it up.
        if lease is None and not _waits_for_an_import(project):
            lease = _lease_known_answer(project, user) or _lease_work(project, user)
        if lease is None:
            close_batch(project)  # What is left is not for them, so it may never fill.
        return lease


def _waits_for_an_import(project: Project) -> bool:
    if not _any_hidden_import(project):
        return False
    progress = progress_of(project, Role.ANNOTATOR)  # It counts all that were begun.
    return progress.labelled == progress.total and not _any_partly_answered(project)


@Prepared
def _any_hidden_import(project: Slot) -> QuerySet[Import, int]:
    hidden = Import.objects.filter(project=project, published=False)
    return hidden.values_list("pk", flat=True)[:1]


@Prepared
def _any_partly_answered(project: Slot) -> QuerySet[Passage, int]:
    begun = Passage.objects.filter(PARTLY_ANSWERED, project=project)
    return begun.order_by("side", "draw").values_list("pk", flat=True)[:1]  # By index.


def _renew(project: Project, user: User) -> Lease | None:
    # Filtered here, lest the database walk the project's queue to find the holder.
    lease = next((row for row in _held_by(user) if row.project_id == project.pk), None)
    if lease:
        rows.update(lease, expires_at=expiry())
        lease.passage = _with_text(project, lease.passage_id)
    return lease


@Prepared
def _held_by(user: Slot) -> QuerySet[Lease]:
    return Lease.objects.filter(holder=user).order_by("-expires_at")


def _lease_known_answer(project: Project, user: User) -> Lease | None:
    """Now and then, at no pace that can be learnt. Reviewers can look them up."""
    chance = Random(f"{project.salt} {project.answers_given}")
    if chance.randrange(100) >= project.known_percent:
        return None
    if not project.memberships.filter(user=user, role=Role.ANNOTATOR).exists():
        return None
    # Undone answers count as well: a test that was seen before is no test.
    seen = Answer.objects.filter(passage=OuterRef("passage"), author=user)
    known = ready_to_serve(project).filter(~Exists(seen)).order_by("pk").first()
    if known is None:
        return None
    passage = _with_text(project, known.passage_id)
    return _offer(extra_seat(passage, user, known.prediction), Source.TEST)


def _lease_work(project: Project, user: User) -> Lease | None:
    for queue in _queues(project, user):
        # A passage that turns out to be full loses its free seats, so this ends.
        while pk := queue.first(project, user, timezone.now()):
            passage = _with_text(project, pk)
            if lease := take_seat(passage, user):
                if passage.side == Side.RESERVED:
                    rows.update(passage, served=True)
                return _offer(lease, Source.PERSON)
    return None


def _queues(project: Project, user: User) -> Iterator[Prepared[int]]:
    """Where to look for a passage's id, in order."""
    if (project.answers_given + 1) % project.reserved_every == 0:
        yield _reserved
    if _any_assigned(project, user):
        yield _assigned
    if project.answers_wanted > 1:
        # The model has learnt these, so it would rank them last, and they would wait.
        yield _partly_answered
    yield _ranked
    # Before the first round, or when people outrun the worker: nobody waits for it.
    yield _at_random
    yield _reserved


@Prepared
def _reserved(project: Slot, user: Slot, now: Slot) -> QuerySet[Passage, int]:
    return _available(project, user, now, side=Side.RESERVED, assignee=None)


@Prepared
def _any_assigned(project: Slot, user: Slot) -> QuerySet[Passage, int]:
    theirs = Passage.objects.filter(project=project, assignee=user)
    return theirs.values_list("pk", flat=True)[:1]


@Prepared
def _assigned(project: Slot, user: Slot, now: Slot) -> QuerySet[Passage, int]:
    return _available(project, user, now, assignee=user)


@Prepared
def _partly_answered(project: Slot, user: Slot, now: Slot) -> QuerySet[Passage, int]:
    return _available(
        project, user, now, PARTLY_ANSWERED, side=Side.POOL, assignee=None
    )


@Prepared
def _ranked(project: Slot, user: Slot, now: Slot) -> QuerySet[Lease, int]:
    # Not a join, which the database might start from the passages.
    suits = Passage.objects.filter(
        pk=OuterRef("passage"), side=Side.POOL, assignee=None
    )
    return (
        Lease.objects.filter(is_free(now), project=project, rank__isnull=False)
        .filter(~_answered_by(user, OuterRef("passage")), Exists(suits))
        .order_by("rank")
        .values_list("passage", flat=True)[:1]
    )


@Prepared
def _at_random(project: Slot, user: Slot, now: Slot) -> QuerySet[Passage, int]:
    return _available(project, user, now, side=Side.POOL, assignee=None)


def _available(
    project: Slot, user: Slot, now: Slot, *conditions: Q, **lookups: object
) -> QuerySet[Passage, int]:
    """The first such passage, in the project's random order, with room for the user."""
    seats = all_seats().filter(passage=OuterRef("pk"))
    return (
        open_passages(project)
        .filter(*conditions, **lookups)
        .filter(~_answered_by(user, OuterRef("pk")))
        .filter(~Exists(seats) | Exists(seats.filter(is_free(now))))
        .order_by("draw")
        .values_list("pk", flat=True)[:1]
    )


def open_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, missing__gt=0)


def work_remains(project: Project) -> bool:
    return bool(_any_open(project))


@Prepared
def _any_open(project: Slot) -> QuerySet[Passage, int]:
    # In the order of their index, or PostgreSQL would look through the whole table.
    in_order = open_passages(project).order_by("side", "draw")
    return in_order.values_list("pk", flat=True)[:1]


def give_back(answer: Answer, user: User) -> None:
    """Put the passage of a withdrawn answer in front of its author again."""
    passage = answer.passage
    passage.leases.filter(holder=user).delete()
    lease = take_seat(passage, user) or extra_seat(passage, user)
    lease.prediction = answer.suggestion
    lease.save(update_fields=["prediction"])
    _offer(lease, Source.TEST if answer.source == Source.TEST else Source.PERSON)


def _offer(lease: Lease, source: Source) -> Lease:
    shown = suggestion_for(lease)
    terms = {"source": source, "suggestion": to_json(shown) if shown else None}
    if offer := offer_of.first(lease.passage_id, lease.holder_id):
        rows.update(offer, **terms)
    else:
        rows.insert(
            Offer(passage_id=lease.passage_id, user_id=lease.holder_id, **terms)
        )
    return lease


def _answered_by(user: User, passage: OuterRef) -> Exists:
    mine = Answer.objects.current().filter(passage=passage, author=user)
    return Exists(mine.exclude(source=Source.MODEL))


def _with_text(project: Project, pk: int) -> Passage:
    [passage] = _passage(pk)
    passage.project = project
    fetch_item(passage)
    return passage


def fetch_item(passage: Passage) -> None:
    [passage.item] = _item(passage.item_id)


@Prepared
def _passage(pk: Slot) -> QuerySet[Passage]:
    return Passage.objects.filter(pk=pk)


@Prepared
def _item(pk: Slot) -> QuerySet[Item]:
    return Item.objects.filter(pk=pk)
