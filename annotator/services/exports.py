"""A project as a stream of bytes in some format, all from one moment."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from annotator.formats.export import Export, chunked
from annotator.formats.records import Record
from annotator.formats.writing import WRITERS
from annotator.formats.zipping import zipped
from annotator.models import Item, Job, Project
from annotator.services import export_records as records
from annotator.services.archives import write_archive
from annotator.services.database import snapshot
from annotator.services.errors import Refused
from annotator.services.export_anonymising import Anonymiser
from annotator.services.export_options import (
    ARCHIVE,
    OWN_SHEET,
    UNATTRIBUTED,
    ExportOptions,
    check_options,
)
from annotator.services.export_predictions import (
    Predict,
    stored_predictions,
    with_predictions,
)
from annotator.services.export_records import Entry
from annotator.services.export_sheets import is_heavy, sheets_name, write_sheets
from annotator.services.jobs import request_job
from annotator.services.labels import label_names, name_key
from modeling.types import Progress, ignore_progress

PROGRESS_EVERY = 250


class Download:
    """Refuses bad options at once. `notes` and `count` are known after `chunks`."""

    def __init__(
        self,
        project: Project,
        options: ExportOptions,
        *,
        predict: Predict | None = None,
        progress: Progress = ignore_progress,
    ) -> None:
        check_options(project, options)
        self.project, self.options = project, options
        self.name = self._name()
        self.notes: list[str] = []
        self.count: int | None = None
        self._predict, self._progress = predict, progress
        stored = stored_predictions if options.model_labels else None
        self._filler = predict if options.predictions else stored
        self._anonymiser: Anonymiser | None = None
        self._total = 0

    def _name(self) -> str:
        options = self.options
        stem = slugify(self.project.name, allow_unicode=True) or "export"
        if options.format == OWN_SHEET:
            return sheets_name(self.project, options.origin)
        if options.format == ARCHIVE:
            return f"{stem}.handful.zip"
        suffix = ".zip" if options.split else WRITERS[options.format].suffix
        return stem + "-anonymised" * bool(options.anonymising) + suffix

    @property
    def content_type(self) -> str:
        types = (
            w.content_type for w in WRITERS.values() if self.name.endswith(w.suffix)
        )
        return next(types, "application/octet-stream")

    @property
    def needs_worker(self) -> bool:
        options = self.options
        is_sheet = options.format == OWN_SHEET
        return options.needs_worker or (
            is_sheet and is_heavy(self.project, options.origin)
        )

    def chunks(self) -> Iterator[bytes]:
        project, options = self.project, self.options
        with snapshot():
            export = Export(
                project.task,
                [*label_names(project).values()],
                name=project.name,
                notes=self.notes,
            )
            if options.format == ARCHIVE:
                yield from chunked(write_archive(project))
            elif options.format == OWN_SHEET:
                sheets = write_sheets(project, options.origin, export, self._filler)
                yield from chunked(sheets)
            else:
                yield from self._items(export)

    def _items(self, export: Export) -> Iterator[bytes]:
        options, writer = self.options, WRITERS[self.options.format]
        items = records.selected_items(self.project, options)
        self.count = 0
        if self._progress is not ignore_progress:
            self._total = items.count()
        if options.anonymising:
            self._anonymiser = anonymiser = Anonymiser(
                self.project, options.anonymising
            )
            anonymiser.require_model(items, self._predict)
            self.notes.append(anonymiser.claim(anonymiser.measure(self._predict)))
            export.name = "Anonymised corpus"
        if not options.anonymising or options.anonymising.keep_metadata:
            export.meta_keys = records.meta_keys(items)
        if options.each_answer:
            export.extra_keys = ["annotator", "source", "answered_at"]
        if options.has_model_labels:
            export.extra_keys = ["source", "confidence"]
            if options.format in UNATTRIBUTED:
                self.notes.append(
                    "This format cannot mark which labels are the model's."
                )
        if self.project.links_mentions and options.format != "jsonl":
            self.notes.append("Only JSON Lines holds the links between mentions.")
        if not options.split:
            yield from writer.write(self._records(items), export)
            return
        parts = {p: self._records(records.in_split(items, p)) for p in records.SPLITS}
        if writer.holds_splits:
            yield from writer.write(_tagged_by_part(parts), export)
            return
        files = (
            (part + writer.suffix, chunked(writer.pieces(found, export)))
            for part, found in parts.items()
        )
        yield from chunked(zipped(files, large=True))
        export.tally.close()

    def _records(self, items: QuerySet[Item]) -> Iterator[Record]:
        options = self.options
        entries = self._entries(items)
        if options.has_model_labels and options.labels:
            entries = _having(options.labels, entries)
        if self._anonymiser:
            entries = self._anonymiser.apply(entries)
        count = self.count or 0
        for entry in entries:
            count += 1
            if count % PROGRESS_EVERY == 0:
                self._progress(min(count, self._total), self._total)
            yield entry.record
        self.count = count

    def _entries(self, items: QuerySet[Item]) -> Iterator[Entry]:
        project, options = self.project, self.options
        if options.each_answer:
            entries = records.answer_entries(project, items)
        else:
            entries = records.final_entries(
                project, items, with_source=bool(self._filler)
            )
        seeks_names = self._anonymiser and self._anonymiser.labels
        if self._predict and seeks_names and not options.predictions:
            entries = with_predictions(project, entries, self._predict, fill=False)
        if self._filler:
            entries = with_predictions(project, entries, self._filler, fill=True)
        return entries


def _tagged_by_part(parts: dict[str, Iterator[Record]]) -> Iterator[Record]:
    for part, found in parts.items():
        yield from (replace(r, extra=r.extra | {"split": part}) for r in found)


def _having(labels: list[str], entries: Iterable[Entry]) -> Iterator[Entry]:
    wanted = set(map(name_key, labels))
    for entry in entries:
        spans = entry.record.spans or ()
        names = entry.record.labels or [span.label for span in spans]
        if not wanted.isdisjoint(map(name_key, names)):
            yield entry


def request_export(project: Project, options: ExportOptions) -> Job:
    """Have the worker write the file. Its job's result names it, with the notes."""
    Download(project, options)  # Bad options are refused now, not in the worker.
    return request_job(project, "export", subject=uuid4().hex, options=asdict(options))


def request_review(project: Project, options: ExportOptions) -> Job:
    """Have the worker measure the anonymiser's recall, and list its doubts."""
    Download(project, options)
    return request_job(
        project, "review-hiding", subject=uuid4().hex, options=asdict(options)
    )


def finished_export(project: Project, job_id: int) -> tuple["File[bytes]", str]:
    """The stored file, and the name to give it."""
    job = get_object_or_404(project.jobs, pk=job_id, kind="export")
    if not job.result:
        raise Refused(job.error or "This export is not ready yet.")
    if not default_storage.exists(job.result["path"]):
        raise Refused("This file is no longer kept. Export it again.")
    return default_storage.open(job.result["path"]), job.result["name"]
