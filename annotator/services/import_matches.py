"""Rows that a project already has, so that importing a file twice doubles nothing."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import Q

from annotator.formats.cells import as_text
from annotator.formats.export import batched
from annotator.formats.records import Record
from annotator.models import Answer, Import, Item, Passage
from annotator.services.finals import COUNTING
from annotator.services.insertion import reserve_ids
from annotator.services.items import NamedMark, marks_in, store_answers
from annotator.services.labels import name_key

IDS_AT_ONCE = 5000
# So many items with one text are kept, or nearly every chunk would read them again.
CROWD = 100

Stored = tuple[int, str, dict[str, Any]]  # An item's id, the user's id, its metadata.


class KnownItems:
    """Holds sixteen bytes an item, and asks the database only about likely matches."""

    def __init__(self, origin: Import) -> None:
        """Those that the import's rows may be: a test set stays apart from the pool."""
        peers = origin.project.imports.filter(
            Q(published=True) | Q(pk=origin.pk), is_test_set=origin.is_test_set
        )
        self._items = Item.objects.filter(origin__in=list(peers))
        self._draws = self._ids = np.empty(0, dtype=np.int64)
        self.catch_up()

    def catch_up(self) -> None:
        """Start on another file, knowing the items that have been added meanwhile."""
        self._turns: Counter[int] = Counter()
        self._crowded: dict[str, _Twins] = {}
        self._crowds_read: set[tuple[int, int]] = set()
        new = self._items.filter(pk__gt=int(self._ids.max(initial=0)))
        values = chain.from_iterable(
            new.values_list("draw", "pk").iterator(IDS_AT_ONCE)
        )
        draws, ids = np.fromiter(values, dtype=np.int64).reshape(-1, 2).T
        draws, ids = np.append(self._draws, draws), np.append(self._ids, ids)
        order = np.argsort(draws, kind="stable")
        self._draws, self._ids = draws[order], ids[order]

    def matches(
        self, records: Sequence[Record], draws: Sequence[int]
    ) -> list[int | None]:
        """For each record, the id of the item that is the same row, if there is one."""
        firsts = np.searchsorted(self._draws, draws)
        lasts = np.searchsorted(self._draws, draws, side="right")
        runs = set(zip(firsts[firsts < lasts], lasts[firsts < lasts], strict=True))
        crowds = {(a, b) for a, b in runs if b - a >= CROWD}
        for a, b in crowds - self._crowds_read:
            self._crowded |= _twins_among(self._ids[a:b].tolist())
        self._crowds_read |= crowds
        likely = [pk for a, b in runs - crowds for pk in self._ids[a:b].tolist()]
        twins = ChainMap(_twins_among(likely), self._crowded)
        return [
            self._next_of(twins[r.text].same_as(r)) if r.text in twins else None
            for r in records
        ]

    def _next_of(self, ids: list[int]) -> int | None:
        """Identical rows became items in their order, and match them in it again."""
        if len(ids) < 2:
            return ids[0] if ids else None
        self._turns[ids[0]] += 1
        return ids[(self._turns[ids[0]] - 1) % len(ids)]


class _Twins:
    """Items with one text. A row is one of them if no id or column tells them apart."""

    def __init__(self) -> None:
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._all: list[Stored] = []
        self._indexes: dict[object, dict[tuple[str, ...], list[int]]] = {}
        self._shapes: dict[tuple[bool, frozenset[str]], None] = {}

    def add(self, pk: int, external_id: str, meta: dict[str, Any]) -> None:
        self._by_id[external_id or str(pk)].append(pk)  # As an export would name it.
        self._all.append((pk, external_id, meta))
        self._shapes[bool(external_id), frozenset(meta)] = None

    def same_as(self, record: Record) -> list[int]:
        if record.id in self._by_id:
            return self._by_id[record.id]
        for has_id, keys in self._shapes:
            if not (has_id and record.id):
                shared = tuple(sorted(keys & record.meta.keys()))
                index = self._index(has_id, keys, shared)
                if found := index.get(_values(record.meta, shared)):
                    return found
        return []

    def _index(
        self, has_id: bool, keys: frozenset[str], shared: tuple[str, ...]
    ) -> dict[tuple[str, ...], list[int]]:
        """A survey may hold "Yes" ten thousand times, so twins are never scanned."""
        if (has_id, keys, shared) not in self._indexes:
            index = self._indexes[has_id, keys, shared] = defaultdict(list)
            for pk, external_id, meta in self._all:
                if bool(external_id) == has_id and meta.keys() == keys:
                    index[_values(meta, shared)].append(pk)
        return self._indexes[has_id, keys, shared]


def _twins_among(item_ids: list[int]) -> dict[str, _Twins]:
    twins: dict[str, _Twins] = defaultdict(_Twins)
    for ids in batched(sorted(item_ids), IDS_AT_ONCE):
        rows = Item.objects.filter(pk__in=ids).order_by("pk")
        for text, pk, name, meta in rows.values_list(
            "text", "pk", "external_id", "meta"
        ):
            twins[text].add(pk, name, meta)
    return dict(twins)


def _values(meta: dict[str, Any], keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(as_text(meta[key]) for key in keys)


Addition = tuple[int, list[NamedMark]]  # A passage's id, and the file's answer to it.


def compare_answers(
    origin: Import, matched: Sequence[tuple[Record, int]]
) -> tuple[list[Addition], list[Record]]:
    """The answers for passages that have none, and the records that contradict one."""
    standing = _standing_marks(origin, list({item for _, item in matched}))
    additions: list[Addition] = []
    contradicting = [
        record
        for record, item in matched
        if not _add_to(record, standing[item], additions)
    ]
    return additions, contradicting


def store_additions(origin: Import, additions: Sequence[Addition]) -> None:
    """They are stored as superseded, and so count for nothing until it is published."""
    if additions:
        ids = reserve_ids(Answer, len(additions))
        answers = [(pk, *addition) for pk, addition in zip(ids, additions, strict=True)]
        store_answers(origin, answers, superseded_at=origin.created_at)


Standing = dict[tuple[int, int, int], list[set[NamedMark]]]
"""The answers that each passage of an item has, by its start, end and id."""


def _add_to(record: Record, passages: Standing, additions: list[Addition]) -> bool:
    """Return whether the record agrees with the item."""
    agrees = True
    ordered = sorted(passages)
    given = marks_in(record, [(start, end) for start, end, _ in ordered])
    for passage, marks in zip(ordered, given, strict=True):
        if marks is None:
            continue
        said = {(name_key(name), start, end) for name, start, end in marks}
        if passages[passage]:
            agrees &= said in passages[passage]
        else:
            passages[passage].append(said)
            additions.append((passage[2], marks))
    return agrees


def _standing_marks(origin: Import, item_ids: list[int]) -> dict[int, Standing]:
    standing: dict[int, Standing] = defaultdict(dict)
    for ids in batched(item_ids, IDS_AT_ONCE):
        answers = Answer.objects.filter(passage__item__in=ids, skipped=False)
        counted = answers.current() | answers.filter(superseded_at=origin.created_at)
        marks: dict[int, dict[int, set[NamedMark]]] = defaultdict(dict)
        for passage, answer, name, start, end in counted.filter(
            source__in=COUNTING
        ).values_list(
            "passage", "pk", "marks__label__name", "marks__start", "marks__end"
        ):
            said = marks[passage].setdefault(answer, set())
            said.update([(name_key(name), start, end)] if name else [])
        passages = Passage.objects.filter(item__in=ids)
        for item, start, end, pk in passages.values_list("item", "start", "end", "pk"):
            standing[item][start, end, pk] = list(marks[pk].values())
    return standing
