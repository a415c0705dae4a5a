"""A look at the start of a file, before anything is imported."""

import json
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import BinaryIO, Self

from django.core.files.storage import default_storage

from annotator.formats.options import Choices, ReadOptions
from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record, Span
from annotator.models import Import
from annotator.services.errors import Refused
from annotator.services.imports import opened
from annotator.services.jobs import INTERACTIVE, ask_worker, silent_queues
from annotator.services.labels import name_key
from modeling.types import Task

ROWS_SHOWN = 8
ROWS_TO_GUESS_BY = 500
# A workbook is read whole. A large one would swell the web process, and stall it.
MOST_BYTES_HERE = 1024**2


@dataclass
class Preview:
    choices: Choices
    notes: list[str]
    records: list[Record] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    refusal: str = ""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        preview = cls(**(fields := json.loads(text)))
        preview.choices = Choices(**fields["choices"])
        preview.records = [Record(**each) for each in fields["records"]]
        for record in preview.records:
            record.spans = record.spans and [Span(*each) for each in record.spans]
        return preview


def preview_import(origin: Import, options: ReadOptions) -> Preview:
    """Of several files, the first stands for them all."""
    if not (origin.files and default_storage.exists(origin.files[0]["path"])):
        raise Refused("This import's files are no longer kept. Upload them again.")
    is_small = default_storage.size(origin.files[0]["path"]) <= MOST_BYTES_HERE
    if is_small or INTERACTIVE in silent_queues():  # The import can wait for a worker.
        return preview_here(origin, options)
    reply = ask_worker(
        origin.project, "preview-import", origin=origin.pk, **asdict(options)
    )
    return Preview.from_json(reply)


def preview_here(origin: Import, options: ReadOptions) -> Preview:
    stored = origin.files[0]
    options = replace(options, keep_overlaps=origin.project.allows_overlap)
    with opened(stored) as file:
        return _peek(file, stored["name"], origin.project.task, options, ROWS_SHOWN)


def guess_task(file: BinaryIO, name: str, options: ReadOptions) -> Task:
    """The kind of project that would lose none of the file's annotations."""
    labelled = _peek(file, name, "multilabel", options, ROWS_TO_GUESS_BY)
    if labelled.choices.format != "doccano" and not options.label_separator:
        uncut = replace(options, label_separator="\0")
        whole = _peek(file, name, "multilabel", uncut, ROWS_TO_GUESS_BY)
        if not _cells_are_lists(labelled.records, whole.records):
            labelled = whole
    if most := max((len(row.labels or ()) for row in labelled.records), default=0):
        return "multilabel" if most > 1 else "classify"
    marked = _peek(file, name, "spans", options, ROWS_TO_GUESS_BY).records
    return "spans" if any(row.spans is not None for row in marked) else "classify"


def _cells_are_lists(cut: list[Record], whole: list[Record]) -> bool:
    """A comma may be part of one name, but hardly if the parts also stand alone."""
    alone = {name_key(label) for row in whole for label in row.labels or ()}
    return any(
        len(row.labels) > 1 and alone.issuperset(map(name_key, row.labels))
        for row in cut
        if row.labels
    )


def _peek(
    file: BinaryIO, name: str, task: Task, options: ReadOptions, count: int
) -> Preview:
    reading = read_file(file, name=name, task=task, options=replace(options, ocr=False))
    preview = Preview(reading.choices, reading.notes)
    try:
        with closing(reading.rows) as rows:
            for row in islice(rows, count):
                if isinstance(row, FormatError):
                    preview.left_out.append(str(row))
                else:
                    preview.records.append(row)
    except FormatError as error:
        preview.refusal = str(error)
    return preview
