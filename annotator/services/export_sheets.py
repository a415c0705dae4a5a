"""The spreadsheet that an import came from, with each row's label beside it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from annotator.formats import own_sheet
from annotator.formats.cells import labels_cell
from annotator.formats.export import Export, batched
from annotator.formats.options import ReadOptions
from annotator.formats.reading import read_file
from annotator.formats.records import Record, Row
from annotator.formats.source import Source
from annotator.formats.tables import Addition
from annotator.formats.zipping import zipped
from annotator.models import Import, Item, Project
from annotator.services import reserve
from annotator.services.errors import Refused
from annotator.services.export_predictions import Predict, with_predictions
from annotator.services.export_records import final_entries
from annotator.services.import_matches import KnownItems
from annotator.services.imports import opened

ROWS_AT_ONCE = 2000
# A workbook is read whole, at some hundreds of bytes a row.
MOST_ROWS_OF_A_LIGHT_WORKBOOK = 100_000
TITLES = ("label", "source", "confidence")

Table = tuple[Import, dict[str, Any]]


def tables_of(project: Project, import_id: int | None = None) -> list[Table]:
    """The spreadsheets of one import; by default, of the latest that has any."""
    imports = project.imports.filter(published=True).order_by("-pk")
    for origin in imports.filter(pk=import_id) if import_id else imports:
        tables = [
            (origin, stored)
            for stored in origin.files
            if stored.get("is_table") and _suffix(stored) in own_sheet.SUFFIXES
        ]
        if tables and "undone" not in origin.report:
            return tables
    return []


def _suffix(stored: dict[str, Any]) -> str:
    return PurePath(stored["name"]).suffix.lower()


def is_heavy(project: Project, import_id: int | None) -> bool:
    """Whether reading them again takes more memory than a web process may."""
    return any(
        origin.item_count > MOST_ROWS_OF_A_LIGHT_WORKBOOK
        and own_sheet.SUFFIXES[_suffix(stored)].startswith(".xls")
        for origin, stored in tables_of(project, import_id)
    )


def sheets_name(project: Project, import_id: int | None) -> str:
    tables = tables_of(project, import_id)
    if not tables:
        raise Refused("No CSV or Excel file was imported here. Choose another format.")
    return _labelled_name(tables[0][1]) if len(tables) == 1 else "labelled.zip"


def _labelled_name(stored: dict[str, Any]) -> str:
    stem = PurePath(stored["name"]).stem
    return f"{stem}-labelled{own_sheet.SUFFIXES[_suffix(stored)]}"


def write_sheets(
    project: Project, import_id: int | None, export: Export, predict: Predict | None
) -> Iterator[bytes]:
    tables = tables_of(project, import_id)
    known = KnownItems(tables[0][0])
    files = [
        (f"{number}-{_labelled_name(table[1])}", _sheet(table, known, export, predict))
        for number, table in enumerate(tables, 1)
    ]
    yield from files[0][1] if len(files) == 1 else zipped(files, large=True)
    export.tally.close()


def _sheet(
    table: Table, known: KnownItems, export: Export, predict: Predict | None
) -> Iterator[bytes]:
    origin, stored = table
    project, options = origin.project, ReadOptions(**origin.options)
    # It is read twice side by side: as the import read it, and cell by cell.
    with opened(stored) as as_rows, opened(stored) as as_cells:
        name = stored["name"]
        reading = read_file(as_rows, name=name, task=project.task, options=options)
        rows = chain(list(islice(reading.rows, 1)), reading.rows)  # Now it has chosen.
        cells = _added_cells(project, rows, known, predict)
        source = Source(as_cells, name, project.task, options)
        addition = Addition(TITLES, cells, reading.choices)
        yield from own_sheet.write(source, addition, export)


def _added_cells(
    project: Project, rows: Iterable[Row], known: KnownItems, predict: Predict | None
) -> Iterator[tuple[int, list[Any]]]:
    known.catch_up()
    for records in batched(
        (row for row in rows if isinstance(row, Record)), ROWS_AT_ONCE
    ):
        draws = [reserve.draw_for_text(project.salt, record.text) for record in records]
        matches = zip(records, known.matches(records, draws), strict=True)
        items = {record.line: item for record, item in matches if item}
        chosen = Item.objects.filter(pk__in=items.values())
        entries = final_entries(project, chosen, with_source=True)
        if predict:
            entries = with_predictions(project, entries, predict, fill=True)
        cells = {item: _cells(record, project) for item, record, _ in entries}
        yield from ((line, cells[item]) for line, item in items.items())


def _cells(record: Record, project: Project) -> list[Any]:
    source = record.extra.get("source")
    if project.task == "spans":
        spans = record.spans or ()
        answer = "; ".join(f"{name}: {record.text[a:b]}" for a, b, name in spans)
        source = f"{source}, partly read" if record.read else source
    else:
        answer = labels_cell(record.labels, several=project.task == "multilabel")
    return [answer or None, source, record.extra.get("confidence")]
