"""How many requests an account or an address has made this minute, in all processes.

Each process counts in memory, and adds to the shared count only when it has gathered
a fiftieth of the limit. So a person at work causes next to no queries, and a flood is
stopped at most 2% late for each process.
"""

import threading
from collections import defaultdict
from dataclasses import dataclass

from django.db import DatabaseError, transaction
from django.db.models import F

from annotator.models import RequestCount

REPORTS_PER_LIMIT = 50


@dataclass
class _Tally:
    known: int = 0  # In all processes, as far as this one has heard.
    unreported: int = 0


class Rates:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = 0
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def admit(self, who: str, *, limit: int, minute: int) -> bool:
        """Count one request, unless it would be over the limit."""
        with self._lock:
            if minute > self._minute:
                self._minute = minute
                self._tallies.clear()
            tally = self._tallies[who]
            if tally.known >= limit:
                return False
            tally.known += 1
            tally.unreported += 1
            if tally.unreported < limit / REPORTS_PER_LIMIT:
                return True
            count, tally.unreported = tally.unreported, 0
        try:
            total = _add(who, minute, count)
        except DatabaseError:
            return True  # The request will meet the same fault, and tell of it.
        with self._lock:
            tally.known = max(tally.known, total + tally.unreported)
        return total <= limit


@transaction.atomic
def _add(who: str, minute: int, count: int) -> int:
    row, is_new = RequestCount.objects.get_or_create(who=who, minute=minute)
    if is_new:
        RequestCount.objects.filter(minute__lt=minute - 1).delete()
    RequestCount.objects.filter(pk=row.pk).update(count=F("count") + count)
    return row.count + count
