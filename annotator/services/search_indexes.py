"""The indexes behind the search by words and the filter by a column.

`LIKE` would read every row for each search, and on SQLite knows the case of ASCII only.
The worker stores the indexes of a large import. A process makes any others itself.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import Import, Item, Passage, Project
from annotator.services.jobs import request_job
from annotator.services.pool_files import drop_file, store_file
from annotator.services.prepared import Prepared, Slot
from modeling.search import fold, folded_words
from modeling.word_index import Line, WordIndex, write_index

LARGE = 2000  # Passages. Fewer are indexed in less time than a job takes to start.
ITEMS_AT_ONCE = 500


class Subject(NamedTuple):
    name: str
    fields: list[str]  # Of an item.
    words: Callable[..., Sequence[str]]  # Given a passage's start and end, and those.

    def kind_for(self, origin: Import) -> str:
        return f"{self.name}-{origin.pk}"


def value_text(value: object) -> str:
    """A column's value, as the table shows it and a filter names it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def cell(column: str, value: object) -> str:
    """Folding leaves no tab in a name or a value."""
    return f"{fold(column)}\t{fold(value_text(value))}"


def _words(start: int, end: int, text: str) -> list[str]:
    return folded_words(text[start:end])


def _cells(start: int, end: int, name: str, meta: dict[str, Any]) -> list[str]:
    return [cell(*pair) for pair in [("id", name), *meta.items()]]


WORDS = Subject("words", ["text"], _words)
CELLS = Subject("cells", ["external_id", "meta"], _cells)


def index_if_large(origin: Import) -> None:
    if origin.passage_count >= LARGE:
        request_job(origin.project, "index", subject=origin.pk)


def store_indexes(origin: Import) -> None:
    for subject in WORDS, CELLS:
        with TemporaryFile() as file:
            write_index(_lines(subject, [origin]), file)
            basis = str(origin.passage_count)
            store_file(origin.project, subject.kind_for(origin), basis, file)


def drop_indexes(origin: Import) -> None:
    for subject in WORDS, CELLS:
        drop_file(origin.project, subject.kind_for(origin))


def open_indexes(
    project: Project, subject: Subject, imports: Sequence[Import]
) -> list[WordIndex]:
    stored = {(f.kind, f.basis): f.path for f in project.pool_files.all()}
    indexes, others = [], []
    for origin in imports:
        path = stored.get((subject.kind_for(origin), str(origin.passage_count)))
        if index := path and _open(path):
            indexes.append(index)
        else:
            others.append(origin)
            index_if_large(origin)
    file: IO[bytes]
    with TemporaryFile() as file:
        write_index(_lines(subject, others), file)
        return [*indexes, WordIndex(file)]


def _open(path: str) -> WordIndex | None:
    with suppress(FileNotFoundError, ValueError), default_storage.open(path) as file:
        return WordIndex(file)
    return None


def _lines(subject: Subject, imports: Sequence[Import]) -> Iterator[Line]:
    """A long text is read once, not for each of its passages."""
    items = Item.objects.filter(origin__in=imports).values_list("pk", *subject.fields)
    for some in batched(items.iterator(ITEMS_AT_ONCE), ITEMS_AT_ONCE):
        fields = {row[0]: row[1:] for row in some}
        for pk, item, start, end in _passages_of(list(fields)):
            yield pk, subject.words(start, end, *fields[item])


@Prepared
def _passages_of(items: Slot) -> QuerySet[Passage, tuple[int, int, int, int]]:
    passages = Passage.objects.filter(item__in=items)
    return passages.values_list("pk", "item", "start", "end")
