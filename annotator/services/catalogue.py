"""What only imports change about the passages, kept by each process that searches."""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import (
    BooleanField,
    ExpressionWrapper,
    Q,
    QuerySet,
)
from numpy.typing import NDArray

from annotator.models import Import, Passage, Project, Side
from annotator.services.caching import Latest
from annotator.services.database import Joined
from annotator.services.prepared import Prepared, Slot, fetch
from annotator.services.search_indexes import CELLS, WORDS, Subject, cell, open_indexes
from annotator.services.testsets import passages_of_test_set
from modeling.search import folded_words
from modeling.word_index import WordIndex

Ids = NDArray[np.int64]


class Catalogue:
    """Each of its methods gives some of `ids`, in their order."""

    def __init__(self, project: Project, imports: list[int]) -> None:
        self._project, self._imports = project, imports
        self._indexes: dict[str, list[WordIndex]] = {}
        self._opening = threading.Lock()  # Each key that is typed is a request.
        self.ids = ids_of(Passage.objects.filter(origin__in=imports))
        self.ids.sort()

    @cached_property
    def kept_for_scoring(self) -> Ids:
        reserved = self._project.passages.filter(side=Side.RESERVED)
        sides = reserved, passages_of_test_set(self._project)
        return self.only(np.concatenate([ids_of(each) for each in sides]))

    def containing(self, phrase: str) -> Ids:
        words = folded_words(phrase)
        return _in_order(index.containing(words) for index in self._open(WORDS))

    def with_value(self, column: str, value: str) -> Ids:
        word = cell(column, value)
        return _in_order(index.having(word) for index in self._open(CELLS))

    def only(self, ids: Ids) -> Ids:
        return self.ids[self._places_of(ids)]

    def without(self, ids: Ids) -> Ids:
        return np.delete(self.ids, self._places_of(ids))

    def _places_of(self, ids: Ids) -> NDArray[np.intp]:
        ids = np.sort(ids)
        places = self.ids.searchsorted(ids)
        is_first = np.diff(ids, prepend=0) != 0
        return places[is_first & (self.ids.searchsorted(ids, side="right") > places)]

    def _open(self, subject: Subject) -> list[WordIndex]:
        with self._opening:
            if subject.name not in self._indexes:
                imports = list(Import.objects.filter(pk__in=self._imports))
                opened = open_indexes(self._project, subject, imports)
                self._indexes[subject.name] = opened
            return self._indexes[subject.name]


def _in_order(found: Iterable[Ids]) -> Ids:
    ids = np.concatenate(list(found))
    ids.sort(kind="stable")  # Quick, as they are nearly in order.
    return ids


_catalogues: Latest[Catalogue] = Latest(owners=8)


def catalogue_of(project: Project) -> Catalogue:
    imports = _published_imports(project)
    ids = [pk for pk, *_ in imports]
    return _catalogues.get(project.pk, imports, lambda: Catalogue(project, ids))


@Prepared
def _published_imports(project: Slot) -> QuerySet[Import, tuple[Any, ...]]:
    imports = Import.objects.filter(project=project, published=True).order_by("pk")
    is_undone = ExpressionWrapper(Q(report__has_key="undone"), BooleanField())
    return imports.values_list("pk", "created_at", "passage_count", is_undone)


def ids_of(rows: QuerySet[Any], field: str = "pk") -> Ids:
    """Fetched as one string, which is several times faster than a row for each."""
    [joined] = fetch(rows.order_by().values_list(Joined(field), flat=True)) or [""]
    return np.fromstring(joined or "", dtype=np.int64, sep=",")
