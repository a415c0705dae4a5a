"""The jobs that bring files in, and take them out again."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

import orjson
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.formats.delimited import write_grid
from annotator.formats.options import ReadOptions
from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record
from annotator.models import Answer, Import, Item, Passage
from annotator.services import imports, reserve, undoing
from annotator.services.database import refresh_statistics
from annotator.services.errors import Refused
from annotator.services.events import listed
from annotator.services.import_matches import (
    KnownItems,
    compare_answers,
    store_additions,
)
from annotator.services.items import draft_of, store_drafts
from annotator.worker.runs import Run, Superseded

# Each chunk is a transaction of its own, so that others can write in between.
CHUNK_ROWS = 4000
CHUNK_CHARACTERS = 2_000_000
LEFT_OUT_SHOWN = 100
TABLES_COMPARED = 100


def import_files(run: Run) -> dict[str, Any]:
    origin = run.project.imports.get(pk=run.job.subject)
    if origin.published:
        return origin.report
    # By default the collector wakes every 700 objects, for a quarter of the time taken.
    gc.set_threshold(100_000)
    undoing.discard_rows(origin)  # An earlier attempt may have died half-way.
    try:
        with TemporaryFile() as left_out:
            _Importer(run, origin, left_out).import_all()
        refresh_statistics(Item, Passage, Answer)
        with transaction.atomic():
            run.fence()
            imports.publish(origin)
    except Superseded:
        raise
    except BaseException:
        # A connection that breaks at the commit leaves it open whether that was made.
        if run.project.imports.filter(pk=origin.pk, published=False).exists():
            undoing.discard_rows(origin)
        raise
    return origin.report


def undo_import(run: Run) -> dict[str, Any]:
    origin = run.project.imports.get(pk=run.job.subject)
    if "undone" not in origin.report:
        if origin.is_test_set:
            reserve.release_twins(origin)
        undoing.undo(origin, run.step("Removing its items"))
    return origin.report["undone"]


class _Importer:
    def __init__(self, run: Run, origin: Import, left_out: IO[bytes]) -> None:
        self.run, self.origin, self.left_out = run, origin, left_out
        self.known = KnownItems(origin)
        self.options = replace(
            ReadOptions(**origin.options), keep_overlaps=run.project.allows_overlap
        )
        counts = [
            "items",
            "labelled",
            "already_here",
            "newly_labelled",
            "left_out_count",
        ]
        origin.report = dict.fromkeys(counts, 0) | {"notes": [], "left_out": []}
        self.report: dict[str, Any] = origin.report

    def import_all(self) -> None:
        said_of: dict[str, list[str]] = defaultdict(list)
        for number, stored in enumerate(self.origin.files):
            if number:
                self.known.catch_up()
            for note in self._import_file(stored):
                said_of[note].append(stored["name"])
        self.report["notes"] = [
            note if len(names) == len(self.origin.files) else f"{listed(names)}: {note}"
            for note, names in said_of.items()
        ]
        if not self.report["items"] and not self.report["already_here"]:
            count, [first, *_] = self.report["left_out_count"], self.report["left_out"]
            raise Refused(first + f" All {count:,} rows were left out." * (count > 1))
        self._save_left_out()

    def _import_file(self, stored: dict[str, Any]) -> list[str]:
        """Return the reader's notes."""
        name = stored["name"]
        progress = self.run.step(f"Reading {name}"[:200])
        with imports.opened(stored) as file:
            task = self.run.project.task
            reading = read_file(file, name=name, task=task, options=self.options)
            is_whole = True  # Or a zip of other files.
            for chunk, opens_table in _chunks(self._without_errors(reading.rows)):
                if opens_table:
                    self.known.catch_up()
                is_whole = chunk[0].file == name
                self._store(chunk)
                progress(round(1000 * reading.gauge.share()), 1000)
        stored["is_table"] = is_whole and reading.choices.header_line is not None
        if stored is self.origin.files[0] and reading.choices.split == "file":
            # The preview showed a whole document, so a text file beside it is one too.
            self.options = replace(self.options, split="file")
        return reading.notes

    def _store(self, records: list[Record]) -> None:
        salt, in_passages = self.run.project.salt, self.run.project.task == "spans"
        draws = [reserve.draw_for_text(salt, record.text) for record in records]
        drafts, matched = [], []
        matches = self.known.matches(records, draws)
        for record, draw, item in zip(records, draws, matches, strict=True):
            is_labelled = record.labels is not None or record.spans is not None
            if item is None:
                drafts.append(
                    draft_of(record, draw, salt=salt, in_passages=in_passages)
                )
                self.report["labelled"] += is_labelled
            elif is_labelled:
                matched.append((record, item))
        additions, contradicting = compare_answers(self.origin, matched)
        with transaction.atomic():
            self.run.fence()
            store_drafts(self.origin, drafts)
            store_additions(self.origin, additions)
        self.report["items"] += len(drafts)
        self.report["already_here"] += len(records) - len(drafts) - len(contradicting)
        for record in contradicting:
            cause = "this item is already here with another answer, which stays"
            remedy = "Correct it in Handful if the file is right"
            self._leave_out(FormatError(record.file, record.line, cause, remedy))

    def _without_errors(self, rows: Iterable[Record | FormatError]) -> Iterator[Record]:
        for row in rows:
            if isinstance(row, FormatError):
                self._leave_out(row)
            else:
                yield row

    def _leave_out(self, error: FormatError) -> None:
        self.report["left_out_count"] += 1
        if len(self.report["left_out"]) < LEFT_OUT_SHOWN:
            self.report["left_out"].append(str(error))
        row = [error.file, error.line or None, error.cause, error.remedy]
        self.left_out.write(orjson.dumps(row) + b"\n")

    def _save_left_out(self) -> None:
        path = imports.left_out_path(self.origin)
        self.left_out.seek(0)
        rows = chain(
            [["file", "line", "cause", "remedy"]], map(orjson.loads, self.left_out)
        )
        with TemporaryFile() as table:
            table.writelines(write_grid(rows))
            default_storage.save(path, File(table))


def _chunks(records: Iterable[Record]) -> Iterator[tuple[list[Record], bool]]:
    """Each chunk, and whether it starts another table of a zip.

    Tables may share rows, as those of doccano's annotators do. Where there are very
    many they are documents, and comparing each with all before it would only be slow.
    """
    chunk: list[Record] = []
    size = tables = 0
    opens_table = False
    for record in records:
        is_other = bool(chunk and record.line) and record.file != chunk[-1].file
        is_other = is_other and tables < TABLES_COMPARED
        if is_other or len(chunk) == CHUNK_ROWS or size > CHUNK_CHARACTERS:
            yield chunk, opens_table
            chunk, size, opens_table = [], 0, is_other
            tables += is_other
        chunk.append(record)
        size += len(record.text)
    if chunk:
        yield chunk, opens_table
