"""The user's own table, as it came, with columns added on the right."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats import delimited, excel, own_workbook, workbook
from annotator.formats.cells import unguard_formula
from annotator.formats.export import Export
from annotator.formats.source import Source
from annotator.formats.tables import Addition, Line

SUFFIXES = {
    **{suffix: suffix for suffix in (".csv", ".tsv", ".xlsx", ".xlsm")},
    **{".txt": ".tsv", ".tab": ".tsv", ".xls": ".xlsx", ".ods": ".xlsx"},
}
"""What each kind of table comes back as."""


def write(source: Source, addition: Addition, export: Export) -> Iterator[bytes]:
    is_excel = source.suffix in (".xlsx", ".xlsm")
    if is_excel and own_workbook.can_widen(source.file, addition.table.sheet):
        return own_workbook.write(source.file, addition, export)
    if addition.table.sheets:
        export.tally.say(
            "Only this sheet's values were kept. An .xlsx keeps everything."
        )
        width = max(len(cells) for _, cells in excel.read_grid(source))
        rows = _widened(excel.read_grid(source), width, addition)
        return workbook.write_sheets([("Items", rows)], export)
    width = max(len(cells) for _, cells in _text_lines(source))
    separator = delimited.find_separator(source).replace(delimited.ONE_COLUMN, ",")
    rows = _widened(_text_lines(source), width, addition)
    return delimited.write_grid(rows, separator)


def _text_lines(source: Source) -> Iterator[Line]:
    """Leniently, so that even a row that the import left out comes back."""
    reader = delimited.open_reader(source, strict=False)
    line = 1
    for cells in reader:
        yield line, [unguard_formula(cell) for cell in cells]
        line = reader.line_num + 1


def _widened(
    lines: Iterable[Line], width: int, addition: Addition
) -> Iterator[list[Any]]:
    added_to = addition.follow()
    for line, cells in lines:
        if added := added_to(line):
            yield [*cells, *[""] * (width - len(cells)), *added]
        else:
            yield cells
