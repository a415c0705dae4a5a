"""What never changes about a project's passages, kept by each process that searches.

`LIKE` would read every row for each search, and on SQLite knows the case of ASCII only.
"""

import json
import threading
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from django.db.models import Aggregate, QuerySet, TextField
from numpy.typing import NDArray

from annotator.models import Item, Passage, Project
from modeling.search import Lines, fold

Ids = NDArray[np.int64]

# `fold` takes these for white space, so no name or value holds them.
_AROUND, _BETWEEN = "\x1e", "\x1f"


class Catalogue:
    def __init__(self, imports: list[int]) -> None:
        self._imports = imports
        self._building = threading.Lock()  # Each key that is typed is a request.
        self.ids = np.sort(ids_of(Passage.objects.filter(origin__in=imports)))

    def containing(self, words: str) -> Ids:
        with self._building:
            texts = self._texts
        return texts.containing(fold(words))

    def with_value(self, column: str, value: str) -> Ids:
        with self._building:
            columns = self._columns
        return columns.containing(_cell(column, value))

    @cached_property
    def _texts(self) -> Lines:
        return Lines(
            (pk, fold(text[start:end]))
            for passages, (text,) in self._items("text")
            for pk, start, end in passages
        )

    @cached_property
    def _columns(self) -> Lines:
        return Lines(
            (pk, "".join(_cell(*pair) for pair in [("id", name), *meta.items()]))
            for passages, (name, meta) in self._items("external_id", "meta")
            for pk, _, _ in passages
        )

    def _items(self, *fields: str) -> Iterator[tuple[list[Any], list[Any]]]:
        """Each item's passages and fields. A long text is read once, not by passage."""
        passages: dict[int, list[Any]] = {}
        rows = Passage.objects.filter(origin__in=self._imports)
        for item, *passage in rows.values_list("item", "pk", "start", "end").iterator():
            passages.setdefault(item, []).append(passage)
        items = Item.objects.filter(origin__in=self._imports)
        for pk, *values in items.values_list("pk", *fields).iterator():
            yield passages.get(pk, []), values


def catalogue_of(project: Project) -> Catalogue:
    imports = project.imports.filter(published=True).order_by("pk")
    return _cached_catalogue(tuple(imports.values_list("pk", "created_at")))


@lru_cache(maxsize=8)
def _cached_catalogue(imports: tuple[tuple[int, Any], ...]) -> Catalogue:
    return Catalogue([pk for pk, _ in imports])


def value_text(value: object) -> str:
    """A column's value, as the table shows it and a filter names it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(column: str, value: object) -> str:
    return f"{_AROUND}{fold(column)}{_BETWEEN}{fold(value_text(value))}{_AROUND}"


class _Joined(Aggregate):
    template = "STRING_AGG(CAST(%(expressions)s AS TEXT), ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "GROUP_CONCAT(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, **extra)


def ids_of(rows: QuerySet[Any], field: str = "pk") -> Ids:
    """Fetched as one string, which is several times faster than a row for each."""
    joined = rows.aggregate(ids=_Joined(field))["ids"] or ""
    return np.fromstring(joined, dtype=np.int64, sep=",")
