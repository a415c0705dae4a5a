"""What every writer is told, and the parts that writers share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import IO, Any, TypeVar

from annotator.formats.cells import as_text, labels_cell
from annotator.formats.notes import Notes, quoted
from annotator.formats.records import Record, Span
from modeling.overlaps import keep_longest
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
    is_lossless: bool = False  # So there are no notes to wait for.
    holds_splits: bool = False  # Else each part of a split gets a file of its own.
    is_heavy: bool = False  # It loads libraries that only the worker should.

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


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, CHUNK_BYTES), b"")


def batched(values: Iterable[T], size: int) -> Iterator[list[T]]:
    values = iter(values)
    while batch := list(islice(values, size)):
        yield batch


def whole_answers(records: Iterable[Record], export: Export) -> Iterator[Record]:
    """For formats that would pass unread text off as having no spans."""
    for record in records:
        if record.read is None:
            yield record
        else:
            export.tally.count("Partly read items, written as unlabelled")
            yield replace(record, spans=None, read=None)


def without_overlaps(record: Record, export: Export) -> Record:
    """For formats that give a token one tag."""
    kept = keep_longest(record.spans or ())
    if len(kept) == len(record.spans or ()):
        return record
    export.tally.count("Items whose overlapping spans were tagged as the longest one")
    return replace(record, spans=kept)


def one_word_names(export: Export) -> dict[str, str]:
    """New names for the labels that hold a space, distinct from all the others."""
    names: dict[str, str] = {}
    for label in export.labels:
        if (name := "_".join(label.split())) != label:
            while name in export.labels or name in names.values():
                name += "_"
            names[label] = name
            export.tally.count("Labels written with “_” for each space", quoted(label))
    return names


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
    yield ours + distinct_titles(export.meta_keys, ours)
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


def distinct_titles(meta_keys: list[str], ours: list[str]) -> list[str]:
    return [f"meta.{key}" if key.lower() in ours else key for key in meta_keys]
