"""A passage's seats: one lease row for each answer that it still wants."""

from datetime import datetime, timedelta
from itertools import count, islice

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.models import Lease, Passage, User
from annotator.services import rows
from annotator.services.prepared import Prepared, Slot

LEASE = timedelta(minutes=10)


def expiry() -> datetime:
    return timezone.now() + LEASE


def is_free(now: Slot) -> Q:
    return Q(holder=None) | Q(expires_at__lte=now)


def all_seats() -> QuerySet[Lease]:
    return Lease.objects.filter(seat__isnull=False)


@Prepared
def seats_of(passage: Slot) -> QuerySet[Lease]:
    return all_seats().filter(passage=passage).order_by("seat")


def take_seat(passage: Passage, user: User) -> Lease | None:
    """Lease a seat, if there is room. It is the caller's turn on the project.

    Late answers and new settings change what a passage wants, so its seats are first
    made to match.
    """
    now = timezone.now()
    seats = seats_of(passage)
    free = [seat for seat in seats if not (seat.holder_id and _lasts(seat, now))]
    free.sort(key=lambda seat: seat.holder_id is not None)  # The absent may return.
    room = max(0, passage.missing - (len(seats) - len(free)))
    for surplus in free[room:]:
        rows.delete(surplus)
    if not room:
        return None
    new = _new_seats(passage, seats, how_many=room - len(free))
    lease, *_ = free + new
    lease.passage, lease.holder, lease.expires_at = passage, user, expiry()
    if free:
        rows.update(lease, holder=user, expires_at=lease.expires_at)
    for seat in new:
        rows.insert(seat)
    return lease


def extra_seat(passage: Passage, user: User, prediction: object = None) -> Lease:
    """A lease that takes no one's place, and that no one else can take over."""
    return passage.leases.create(
        project_id=passage.project_id,
        seat=None,
        holder=user,
        expires_at=expiry(),
        prediction=prediction,
    )


def vacate(passage: Passage, user: User, *, skipped: bool) -> None:
    """End the user's lease. After a skip, the seat waits for someone else, unranked."""
    for lease in _held(passage, user):
        if skipped and lease.seat is not None:
            rows.update(lease, holder=None, expires_at=None, rank=None)
        else:
            rows.delete(lease)


@Prepared
def _held(passage: Slot, user: Slot) -> QuerySet[Lease]:
    return Lease.objects.filter(passage=passage, holder=user)


def _lasts(seat: Lease, now: datetime) -> bool:
    return seat.expires_at is not None and seat.expires_at > now


def _new_seats(passage: Passage, seats: list[Lease], *, how_many: int) -> list[Lease]:
    taken = {seat.seat for seat in seats}
    numbers = islice((n for n in count() if n not in taken), max(0, how_many))
    return [
        Lease(project_id=passage.project_id, passage_id=passage.pk, seat=number)
        for number in numbers
    ]
