"""Putting a round's ranking in the place of the queue."""

import orjson
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.models import Lease, Passage, Project
from annotator.models.items import PARTLY_ANSWERED
from annotator.services.batches import turn
from annotator.services.insertion import insert_rows
from annotator.services.prepared import Prepared, Slot
from annotator.services.sent_back import Queue
from annotator.services.suggestions import to_json


class Ranking:
    """Make it before the transaction that publishes it, for which answers wait."""

    def __init__(self, project: Project, ranked: Queue) -> None:
        self._project = project
        self._ids = [pk for pk, _ in ranked]
        self._predictions = [
            orjson.dumps(to_json(prediction), default=float).decode()
            if prediction
            else None
            for _, prediction in ranked
        ]

    def publish(self) -> None:
        with turn(self._project):
            held = self._clear()
            missing = dict(_seats_wanted(self._ids)) if self._ids else {}
            seats = (
                (pk, seat, rank, self._predictions[rank])
                for rank, pk in enumerate(self._ids)
                if pk not in held
                for seat in range(missing.get(pk, 0))
            )
            names = ["passage", "seat", "rank", "prediction"]
            insert_rows(Lease, names, seats, project=self._project.pk)

    def _clear(self) -> set[int]:
        """Return the passages that people hold, which stay theirs.

        A passage that someone has answered keeps the suggestion that it had: a model
        that has learnt the first answer would give it away to the second person.
        """
        in_use = self._project.leases.filter(expires_at__gt=timezone.now())
        held = set(in_use.values_list("passage", flat=True))
        begun = Passage.objects.filter(PARTLY_ANSWERED, pk=OuterRef("passage"))
        others = self._project.leases.exclude(passage__in=held)
        others.filter(~Exists(begun)).delete()
        others.filter(rank__isnull=False).update(rank=None)
        return held


@Prepared
def _seats_wanted(ids: Slot) -> QuerySet[Passage, tuple[int, int]]:
    unanswered = Passage.objects.filter(pk__in=ids).exclude(PARTLY_ANSWERED)
    return unanswered.values_list("pk", "missing")
