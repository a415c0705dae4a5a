"""A passage's seats: one lease row for each answer that it still wants."""

from datetime import datetime, timedelta
from itertools import count, islice

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.models import Lease, Passage, User

LEASE = timedelta(minutes=10)


def expiry() -> datetime:
    return timezone.now() + LEASE


def is_free() -> Q:
    return Q(holder=None) | Q(expires_at__lte=timezone.now())


def all_seats() -> QuerySet[Lease]:
    return Lease.objects.filter(seat__isnull=False)


def take_seat(passage: Passage, user: User) -> Lease | None:
    """Lease a seat, if there is room. It is the caller's turn on the project.

    Late answers and new settings change what a passage wants, so its seats are first
    made to match.
    """
    now = timezone.now()
    seats = list(all_seats().filter(passage=passage).order_by("seat"))
    free = [seat for seat in seats if not (seat.holder_id and _lasts(seat, now))]
    free.sort(key=lambda seat: seat.holder_id is not None)  # The absent may return.
    room = max(0, passage.missing - (len(seats) - len(free)))
    if surplus := [seat.pk for seat in free[room:]]:
        Lease.objects.filter(pk__in=surplus).delete()
    if not room:
        return None
    lease, *_ = free + _add_seats(passage, seats, how_many=room - len(free))
    lease.passage, lease.holder, lease.expires_at = passage, user, expiry()
    lease.save(update_fields=["holder", "expires_at"])
    return lease


def extra_seat(passage: Passage, user: User) -> Lease:
    """A lease that takes no one's place, and that no one else can take over."""
    return passage.leases.create(
        project_id=passage.project_id, seat=None, holder=user, expires_at=expiry()
    )


def vacate(passage: Passage, user: User, *, skipped: bool) -> None:
    """End the user's lease. After a skip, the seat waits for someone else, unranked."""
    mine = passage.leases.filter(holder=user)
    if skipped:
        mine.filter(seat__isnull=False).update(holder=None, expires_at=None, rank=None)
    mine.delete()


def _lasts(seat: Lease, now: datetime) -> bool:
    return seat.expires_at is not None and seat.expires_at > now


def _add_seats(passage: Passage, seats: list[Lease], *, how_many: int) -> list[Lease]:
    taken = {seat.seat for seat in seats}
    numbers = islice((n for n in count() if n not in taken), max(0, how_many))
    return Lease.objects.bulk_create(
        Lease(project_id=passage.project_id, passage=passage, seat=number)
        for number in numbers
    )
