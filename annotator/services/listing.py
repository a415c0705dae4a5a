"""A screenful of found passages, each with its final label and the model's guess."""

from bisect import bisect_left, bisect_right
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Least, Substr

from annotator.models import Passage, Side
from annotator.services.catalogue import Ids
from annotator.services.exploring import Found
from annotator.services.finals import final_marks_of
from annotator.services.pool_files import NO_LABEL, Table
from annotator.services.prepared import Prepared, Slot
from modeling.types import Mark

MOST_CHARACTERS = 5000


@dataclass(frozen=True)
class Row:
    passage: int
    item: int
    id: str  # The user's own.
    start: int
    text: str  # Its first MOST_CHARACTERS.
    meta: dict[str, Any]
    side: Side
    final: list[Mark] | None
    predicted: list[Mark] | None
    confidence: float | None
    group: int | None  # Of near-duplicates.

    @property
    def reserved(self) -> bool:
        return self.side != Side.POOL


def rows_of(found: Found, ids: Ids, offered: Container[int]) -> list[Row]:
    """`offered` holds the ids of the labels that may still be suggested."""
    if not (pks := ids.tolist()):
        return []
    finals = final_marks_of(pks)
    guesses = _guesses(found.predictions, ids, offered)
    groups = dict(_about(found.duplicates, ids))
    rows = {}
    for pk, item, name, start, text, meta, side in _stored(pks):
        hints = guesses if side == Side.POOL else {}
        labels, sure = hints.get(pk, (None, None))
        rows[pk] = Row(
            passage=pk,
            item=item,
            id=name,
            start=start,
            text=text,
            meta=meta,
            side=Side(side),
            final=finals.get(pk),
            predicted=labels,
            confidence=sure,
            group=groups.get(pk),
        )
    return [rows[pk] for pk in pks if pk in rows]


@Prepared
def _stored(ids: Slot) -> QuerySet[Passage, tuple[Any, ...]]:
    length = Least(F("end") - F("start"), Value(MOST_CHARACTERS))
    return Passage.objects.filter(pk__in=ids).values_list(
        "pk",
        "item",
        "item__external_id",
        "start",
        Substr("item__text", F("start") + 1, length),
        "item__meta",
        "side",
    )


def _guesses(
    predictions: Table | None, ids: Ids, offered: Container[int]
) -> dict[int, tuple[list[Mark], float]]:
    """A guess with a label that has gone is no guess, rather than "nothing applies"."""
    guesses: dict[int, tuple[list[Mark], float]] = {}
    for pk, label, confidence, *span in _predicted_for(predictions, ids):
        marks, _ = guesses.setdefault(pk, ([], confidence))
        marks += [] if label == NO_LABEL else [Mark(label, *span[:2])]
    return {
        pk: guess
        for pk, guess in guesses.items()
        if all(mark.label in offered for mark in guess[0])
    }


def _predicted_for(table: Table | None, ids: Ids) -> list[Any]:
    if table is None:
        return []
    column = table["passage"]  # Sorted. `searchsorted` would first copy all of it.
    bounds = ((bisect_left(column, pk), bisect_right(column, pk)) for pk in ids)
    return [row for first, last in bounds for row in table[first:last].tolist()]


def _about(table: Table | None, ids: Ids) -> list[Any]:
    return [] if table is None else table[np.isin(table["passage"], ids)].tolist()
