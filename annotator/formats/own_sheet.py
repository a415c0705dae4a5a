"""The user's own table, as it came, with columns added on the right."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from math import inf
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from annotator.formats import delimited, excel, workbook
from annotator.formats.cells import unguard_formula
from annotator.formats.export import Export, blocks_of, chunked
from annotator.formats.options import Choices
from annotator.formats.source import Source
from annotator.formats.tables import Line

SUFFIXES = {
    **{suffix: suffix for suffix in (".csv", ".tsv", ".xlsx")},
    **{".txt": ".tsv", ".xlsm": ".xlsx", ".xls": ".xlsx", ".ods": ".xlsx"},
}
"""What each kind of table comes back as."""


class Addition(NamedTuple):
    titles: Sequence[str]
    rows: Iterable[tuple[int, Sequence[Any]]]  # By line, in order.
    table: Choices  # How the table was read.

    def by_line(self) -> Iterator[tuple[int, Sequence[Any]]]:
        if self.table.header_line:
            taken = {column.lower() for column in self.table.columns}
            titles = [f"Handful {t}" if t in taken else t for t in self.titles]
            yield self.table.header_line, titles
        yield from self.rows


def write(source: Source, addition: Addition, export: Export) -> Iterator[bytes]:
    if source.suffix in (".xlsx", ".xlsm"):
        return _same_workbook(source, addition, export)
    if addition.table.sheet:
        export.tally.say(
            "Only this sheet's values were kept. An .xlsx keeps everything."
        )
        width = max(len(cells) for _, cells in excel.read_grid(source))
        rows = _widened(excel.read_grid(source), width, addition)
        return chunked(workbook.write_sheets([("Items", rows)], export))
    width = max(len(cells) for _, cells in _text_lines(source))
    separator = delimited.find_separator(source).replace(delimited.ONE_COLUMN, ",")
    rows = _widened(_text_lines(source), width, addition)
    return chunked(delimited.write_grid(rows, separator))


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
    additions = addition.by_line()
    line_due: float = 0
    added: Sequence[Any] = ()
    for line, cells in lines:
        while line_due < line:  # Around a broken quote, the two readings may differ.
            line_due, added = next(additions, (inf, ()))
        if line == line_due:
            yield [*cells, *[""] * (width - len(cells)), *added]
        else:
            yield cells


def _same_workbook(
    source: Source, addition: Addition, export: Export
) -> Iterator[bytes]:
    import openpyxl

    source.file.seek(0)
    book = openpyxl.load_workbook(source.file, rich_text=True)
    export.tally.say(
        "Formulas, styles and other sheets were kept; charts and macros may be lost."
    )
    sheet = book[addition.table.sheet]
    # `max_column` also counts cells that only have a style.
    filled = [at for (_, at), cell in sheet._cells.items() if cell.value is not None]
    width = max([*filled, *(merged.max_col for merged in sheet.merged_cells.ranges)])
    for line, values in addition.by_line():
        for column, value in enumerate(values, width + 1):
            cell = sheet.cell(line, column)
            if isinstance(value, str):
                cell.value = workbook.excel_escaped(
                    workbook.fitted(value, line, export)
                )
                cell.data_type = "s"  # Never a formula.
            else:
                cell.value = value
            if line == addition.table.header_line:
                neighbour = sheet.cell(line, width)
                cell.font, cell.fill = copy(neighbour.font), copy(neighbour.fill)
    with TemporaryFile() as saved:
        book.save(saved)
        yield from blocks_of(saved)
