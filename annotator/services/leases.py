"""The queue: who gets which passage next."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.models import Answer, Lease, Passage, Project, Side, User
from annotator.services.suggestions import to_json
from modeling.types import Prediction

LEASE = timedelta(minutes=10)


@transaction.atomic
def lease_next(project: Project, user: User) -> Lease | None:
    """Return the passage that the user holds, else lease the most useful free one."""
    mine = project.leases.filter(holder=user)
    held = mine.order_by("-expires_at").values_list("pk", flat=True).first()
    if held and mine.filter(pk=held).update(expires_at=_expiry()):
        return _with_text(project, held)
    for pk in _free_seats(project, user):
        # The UPDATE repeats the condition, so only one of two racing requests wins.
        if _free().filter(pk=pk).update(holder=user, expires_at=_expiry()):
            lease = _with_text(project, pk)
            if not lease.passage.missing:  # Answered while the queue was being written.
                lease.delete()
                continue
            if lease.passage.side == Side.RESERVED:
                Passage.objects.filter(pk=lease.passage_id).update(served=True)
            return lease
    return None


def _free_seats(project: Project, user: User) -> Iterator[int]:
    """Yield lease ids, best first. Each is looked up once the one before was lost."""
    if (project.answers_given + 1) % project.reserved_every == 0:
        yield from _in_random_order(project, user, Side.RESERVED)
    ranked = (
        _free()
        .filter(project=project, rank__isnull=False)
        .exclude(_answered_by(user, OuterRef("passage")))
        .order_by("rank")
    )
    while pk := ranked.values_list("pk", flat=True).first():
        yield pk
    # Before the first round, or when people outrun the worker: nobody waits for it.
    yield from _in_random_order(project, user, Side.POOL)
    yield from _in_random_order(project, user, Side.RESERVED)


def _in_random_order(project: Project, user: User, side: Side) -> Iterator[int]:
    seats = Lease.objects.filter(passage=OuterRef("pk"))
    available = (
        open_passages(project)
        .filter(side=side)
        .exclude(_answered_by(user, OuterRef("pk")))
        .filter(~Exists(seats) | Exists(seats & _free()))
        .order_by("draw")
    )
    while passage := available.first():
        if not passage.leases.exists():
            Lease.objects.bulk_create(_seats_for(passage), ignore_conflicts=True)
        yield from list(_free().filter(passage=passage).values_list("pk", flat=True))


def open_passages(project: Project) -> QuerySet[Passage]:
    return Passage.objects.published().filter(project=project, missing__gt=0)


def work_remains(project: Project) -> bool:
    return open_passages(project).exists()


@transaction.atomic
def publish_queue(
    project: Project, ranked: Sequence[tuple[int, Prediction | None]]
) -> None:
    """Replace the queue with these passage ids. What people hold stays theirs."""
    in_use = project.leases.filter(expires_at__gt=timezone.now())
    held = set(in_use.values_list("passage", flat=True))
    _free().filter(project=project).exclude(passage__in=held).delete()
    ids = [pk for pk, _ in ranked if pk not in held]
    still_open = Passage.objects.filter(pk__in=ids).exclude(missing=0).in_bulk()
    Lease.objects.bulk_create(
        (
            seat
            for rank, (pk, prediction) in enumerate(ranked)
            if pk in still_open
            for seat in _seats_for(still_open[pk], rank, prediction)
        ),
        ignore_conflicts=True,
    )


def vacate(lease: Lease, *, skipped: bool) -> None:
    """End a lease. After a skip, the seat waits for someone else, unranked."""
    row = Lease.objects.filter(pk=lease.pk, holder=lease.holder_id)
    if skipped:
        row.update(holder=None, expires_at=None, rank=None)
    else:
        row.delete()


def give_back(answer: Answer) -> None:
    """Put the passage of a withdrawn answer in front of its author again."""
    passage = answer.passage
    _free().filter(passage=passage).delete()
    taken = set(passage.leases.values_list("seat", flat=True))
    seats = [seat for seat in _seats_for(passage) if seat.seat not in taken]
    if spare := seats[: max(0, passage.missing - len(taken))]:
        spare[0].holder, spare[0].expires_at = answer.author, _expiry()
        spare[0].prediction = answer.suggestion
        Lease.objects.bulk_create(spare, ignore_conflicts=True)


def _seats_for(
    passage: Passage, rank: int | None = None, prediction: Prediction | None = None
) -> list[Lease]:
    return [
        Lease(
            project_id=passage.project_id,
            passage=passage,
            seat=seat,
            rank=rank,
            prediction=to_json(prediction) if prediction else None,
        )
        for seat in range(passage.missing)
    ]


def _free() -> QuerySet[Lease]:
    return Lease.objects.filter(Q(holder=None) | Q(expires_at__lte=timezone.now()))


def _answered_by(user: User, passage: OuterRef) -> Exists:
    return Exists(Answer.objects.current().filter(passage=passage, author=user))


def _with_text(project: Project, pk: int) -> Lease:
    lease = Lease.objects.select_related("passage__item").get(pk=pk)
    lease.passage.project = project
    return lease


def _expiry() -> datetime:
    return timezone.now() + LEASE
