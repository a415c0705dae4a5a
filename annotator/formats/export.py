"""What every writer is told, and the parts that writers share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from annotator.formats.cells import as_text, labels_cell
from annotator.formats.notes import Notes
from annotator.formats.records import Record, Span
from modeling.types import Task

T = TypeVar("T")

CHUNK_BYTES = 256 * 1024


@dataclass
class Export:
    task: Task
    labels: list[str] = field(default_factory=list)
    meta_keys: list[str] = field(default_factory=list)
    name: str = "corpus"
    extra_keys: list[str] = field(default_factory=list)  # Of `Record.extra`.
    notes: list[str] = field(default_factory=list)  # What the format could not hold.

    def __post_init__(self) -> None:
        self.tally = Notes(self.notes)


Write = Callable[[Iterable[Record], Export], Iterable[bytes]]


@dataclass(frozen=True)
class Writer:
    title: str
    suffix: str
    content_type: str
    pieces: Write
    tasks: tuple[Task, ...] = ("classify", "multilabel", "spans")

    def write(self, records: Iterable[Record], export: Export) -> Iterator[bytes]:
        yield from chunked(self.pieces(records, export))
        export.tally.close()


def chunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


def batched(values: Iterable[T], size: int) -> Iterator[list[T]]:
    values = iter(values)
    while batch := list(islice(values, size)):
        yield batch


def span_objects(spans: list[Span] | None) -> list[dict[str, Any]] | None:
    if spans is None:
        return None
    return [{"start": start, "end": end, "label": label} for start, end, label in spans]


def table_rows(records: Iterable[Record], export: Export) -> Iterator[list[Any]]:
    """A header, then a row per record."""
    answer = {
        "classify": ["label"],
        "multilabel": ["labels"],
        "spans": ["spans", "read"],
    }
    ours = ["id", "text", *answer[export.task], *export.extra_keys]
    yield ours + [
        f"meta.{key}" if key.lower() in ours else key for key in export.meta_keys
    ]
    for record in records:
        yield [
            record.id,
            record.text,
            *answer_cells(record, export.task),
            *map(record.extra.get, export.extra_keys),
            *map(record.meta.get, export.meta_keys),
        ]


def answer_cells(record: Record, task: Task) -> list[str]:
    if task == "spans":
        return [as_text(span_objects(record.spans)), as_text(record.read)]
    return [labels_cell(record.labels, several=task == "multilabel")]
