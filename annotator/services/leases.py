"""The queue: who gets which passage next."""

from collections.abc import Iterator, Sequence
from random import Random

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.models import (
    Answer,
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
from annotator.services.batches import close_batch, take_turn
from annotator.services.seats import all_seats, expiry, extra_seat, is_free, take_seat
from annotator.services.suggestions import suggestion_for, to_json
from modeling.types import Prediction


@transaction.atomic
def lease_next(project: Project, user: User) -> Lease | None:
    """Return the passage that the user holds, else lease the most useful free one."""
    take_turn(project)
    lease = (
        _renew(project, user)
        or _lease_known_answer(project, user)
        or _lease_work(project, user)
    )
    if lease is None:
        close_batch(project)  # What is left is not for them, so it may never fill.
    return lease


def _renew(project: Project, user: User) -> Lease | None:
    mine = Lease.objects.filter(holder=user).order_by("-expires_at")
    # Filtered here, lest the database walk the project's queue to find the holder.
    lease = next((row for row in mine if row.project_id == project.pk), None)
    if lease:
        lease.expires_at = expiry()
        lease.save(update_fields=["expires_at"])
        lease.passage = _with_text(project, lease.passage_id)
    return lease


def _lease_known_answer(project: Project, user: User) -> Lease | None:
    """Now and then, at no pace that can be learnt. Reviewers can look them up."""
    chance = Random(f"{project.salt} {project.answers_given}")
    if chance.randrange(100) >= project.known_percent:
        return None
    if not project.memberships.filter(user=user, role=Role.ANNOTATOR).exists():
        return None
    # Undone answers count as well: a test that was seen before is no test.
    seen = Answer.objects.filter(passage=OuterRef("passage"), author=user)
    unseen = project.known_answers.filter(~Exists(seen), passage__final__isnull=False)
    pk = unseen.order_by("pk").values_list("passage", flat=True).first()
    if pk is None:
        return None
    return _offer(extra_seat(_with_text(project, pk), user), Source.TEST)


def _lease_work(project: Project, user: User) -> Lease | None:
    for ids in _queues(project, user):
        # A passage that turns out to be full loses its free seats, so this ends.
        while pk := ids.first():
            passage = _with_text(project, pk)
            if lease := take_seat(passage, user):
                if passage.side == Side.RESERVED:
                    Passage.objects.filter(pk=pk).update(served=True)
                return _offer(lease, Source.PERSON)
    return None


def _queues(project: Project, user: User) -> Iterator[QuerySet[Lease | Passage, int]]:
    """Where to look for a passage's id, in order."""
    if (project.answers_given + 1) % project.reserved_every == 0:
        yield _in_random_order(project, user, Side.RESERVED)
    if Passage.objects.filter(project=project, assignee=user).exists():
        yield _available(project, user).filter(assignee=user)
    if project.answers_wanted > 1:
        # The model has learnt these, so it would rank them last, and they would wait.
        yield _in_random_order(project, user, Side.POOL).filter(PARTLY_ANSWERED)
    yield _ranked(project, user)
    # Before the first round, or when people outrun the worker: nobody waits for it.
    yield _in_random_order(project, user, Side.POOL)
    yield _in_random_order(project, user, Side.RESERVED)


def _ranked(project: Project, user: User) -> QuerySet[Lease, int]:
    # Not a join, which the database might start from the passages.
    suits = Passage.objects.filter(
        pk=OuterRef("passage"), side=Side.POOL, assignee=None
    )
    return (
        Lease.objects.filter(is_free(), project=project, rank__isnull=False)
        .filter(~_answered_by(user, OuterRef("passage")), Exists(suits))
        .order_by("rank")
        .values_list("passage", flat=True)
    )


def _in_random_order(
    project: Project, user: User, side: Side
) -> QuerySet[Passage, int]:
    return _available(project, user).filter(side=side, assignee=None)


def _available(project: Project, user: User) -> QuerySet[Passage, int]:
    seats = all_seats().filter(passage=OuterRef("pk"))
    return (
        open_passages(project)
        .filter(~_answered_by(user, OuterRef("pk")))
        .filter(~Exists(seats) | Exists(seats.filter(is_free())))
        .order_by("draw")
        .values_list("pk", flat=True)
    )


def open_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, missing__gt=0)


def work_remains(project: Project) -> bool:
    return open_passages(project).exists()


@transaction.atomic
def publish_queue(
    project: Project, ranked: Sequence[tuple[int, Prediction | None]]
) -> None:
    """Replace the queue with these passage ids. What people hold stays theirs.

    A passage that someone has answered keeps the suggestion that it had: a model that
    has learnt the first answer would give it away to the second person.
    """
    take_turn(project)
    in_use = project.leases.filter(expires_at__gt=timezone.now())
    held = set(in_use.values_list("passage", flat=True))
    begun = Passage.objects.filter(PARTLY_ANSWERED, pk=OuterRef("passage"))
    others = project.leases.exclude(passage__in=held)
    others.filter(~Exists(begun)).delete()
    others.filter(rank__isnull=False).update(rank=None)
    ids = [pk for pk, _ in ranked if pk not in held]
    unanswered = Passage.objects.filter(pk__in=ids).exclude(PARTLY_ANSWERED)
    missing = dict(unanswered.values_list("pk", "missing"))
    Lease.objects.bulk_create(
        Lease(
            project=project,
            passage_id=pk,
            seat=seat,
            rank=rank,
            prediction=to_json(prediction) if prediction else None,
        )
        for rank, (pk, prediction) in enumerate(ranked)
        for seat in range(missing.get(pk, 0))
    )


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
    offer = Offer(
        passage=lease.passage,
        user_id=lease.holder_id,
        source=source,
        suggestion=to_json(shown) if shown else None,
    )
    Offer.objects.bulk_create(
        [offer],
        update_conflicts=True,
        unique_fields=["passage", "user"],
        update_fields=["source", "suggestion"],
    )
    return lease


def _answered_by(user: User, passage: OuterRef) -> Exists:
    mine = Answer.objects.current().filter(passage=passage, author=user)
    return Exists(mine.exclude(source=Source.MODEL))


def _with_text(project: Project, pk: int) -> Passage:
    passage = Passage.objects.select_related("item").get(pk=pk)
    passage.project = project
    return passage
