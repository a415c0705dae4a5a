"""Read a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from annotator.formats import limits
from annotator.formats.cells import as_text
from annotator.formats.columns import TEXT_NAMES, find_column, plain_name
from annotator.formats.fields import FieldRow
from annotator.formats.notes import listed, quoted
from annotator.formats.office import check_text_size
from annotator.formats.source import Source
from annotator.formats.tables import TITLE_ROWS, Line, column_number, named_rows

_FILLED_CELL = re.compile(rb'c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def read_rows(source: Source) -> Iterator[FieldRow]:
    return named_rows(read_grid(source), source)


def read_grid(source: Source) -> Iterator[Line]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    _check_size(source)
    source.file.seek(0)
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(source.file), source)
    except PasswordError:
        raise source.error(
            None, "a password protects it", "Save a copy without the password"
        ) from None
    except CalamineError:
        raise source.error(
            None, "it is damaged, or is no workbook", "Save it again as .xlsx"
        ) from None
    margin = [""] * sheet.start[1]
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merges.setdefault(top, []).append((left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    index = 0
    source.gauge.share = lambda: index / (sheet.end[0] + 1)
    for index, row in enumerate(sheet.iter_rows()):
        cells = margin + [c if type(c) is str else _shown(c) for c in row]
        # A cell merged over several rows, such as their label, belongs to each.
        if carried and any(cells):
            carried = {at: held for at, held in carried.items() if held[1] >= index}
            for at, (value, _) in carried.items():
                cells[at] = value
        for at, bottom in merges.get(index, ()):
            if at < len(cells):
                carried[at] = cells[at], bottom
        yield index + 1, cells


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return as_text(value) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _choose_sheet(workbook: Any, source: Source) -> Any:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    source.choices.sheets = names = [sheet.name for sheet in sheets]
    if asked := source.options.sheet:
        wanted = [asked if asked in names else find_column([plain_name(asked)], names)]
        if not wanted[0]:
            raise source.error(
                None, f"it has no sheet {quoted(asked)}", f"Choose from {listed(names)}"
            )
    else:
        wanted = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
    load = partial(workbook.get_sheet_by_name, load_merged_cells=True)
    filled = (sheet for sheet in map(load, wanted) if sheet.start)
    sheet = max(filled, key=partial(_promise, source=source), default=None)
    if sheet is None:
        raise source.error(None, "the sheet is empty", "Choose another sheet or file")
    source.choices.sheet = sheet.name
    if others := [name for name in names if name != sheet.name]:
        source.notes.say(
            f"Read the sheet {quoted(sheet.name)}, and passed over {listed(others)}."
        )
    return sheet


def _promise(sheet: Any, *, source: Source) -> tuple[bool, bool]:
    """Prefer the first sheet with a text column, to a cover or a page of notes."""
    names = [*map(plain_name, source.options.text_columns)] or TEXT_NAMES
    top = [str(cell)[:100] for row in sheet.to_python(nrows=TITLE_ROWS) for cell in row]
    return bool(find_column(names, top)), sheet.width > 1 and sheet.height > 2


def _check_size(source: Source) -> None:
    """calamine holds every cell up to the farthest filled one, so look first."""
    if not zipfile.is_zipfile(source.file):
        return
    with zipfile.ZipFile(source.file) as archive:
        check_text_size(archive, source)
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                letters, rows = _farthest_cell(archive, name)
                if rows * column_number(letters) > limits.MAX_SHEET_CELLS:
                    raise source.error(
                        None,
                        f"a sheet reaches to {letters}{rows}, past the limit "
                        f"of {limits.MAX_SHEET_CELLS:,} cells",
                        "Clear any stray cells, or save the sheet as CSV",
                    )


def _farthest_cell(archive: zipfile.ZipFile, name: str) -> tuple[str, int]:
    columns, last_row, tail = {b"A"}, 0, b""
    with archive.open(name) as xml:
        while block := xml.read(1024**2):
            if cells := _FILLED_CELL.findall(tail + block):
                letters, rows = zip(*cells, strict=True)
                columns.update(letters)
                last_row = max(last_row, *map(int, rows))
            tail = block[-200:]
    return max(columns, key=lambda letters: (len(letters), letters)).decode(), last_row
