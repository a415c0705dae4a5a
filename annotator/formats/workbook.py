"""Write an Excel workbook as a stream. Every string is a text cell, never a formula.

The XML is written here because the libraries hold a workbook until it is complete.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any
from xml.sax.saxutils import escape

from annotator.formats.cells import as_text
from annotator.formats.export import Export, chunked, table_rows
from annotator.formats.records import Record
from annotator.formats.tables import column_letters
from annotator.formats.zipping import Member, zipped

Sheet = tuple[str, Iterable[list[Any]]]  # A name, and rows that start with a header.

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_UNITS = 32_767
WIDE_COLUMNS = ("text", "context")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/>'
    '</font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill>'
    '<patternFill patternType="gray125"/></fill></fills><borders count="1"><border/>'
    '</borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="2">'
    '<xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>'
    "</cellStyles></styleSheet>"
)


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    return write_sheets([("Items", table_rows(records, export))], export)


def write_sheets(sheets: Iterable[Sheet], export: Export) -> Iterator[bytes]:
    return zipped(_parts(sheets, export))


def _parts(sheets: Iterable[Sheet], export: Export) -> Iterator[Member]:
    names: list[str] = []
    for name, rows in _within_row_limit(sheets, export):
        names.append(name)
        yield f"xl/worksheets/sheet{len(names)}.xml", chunked(_sheet(rows, export))
    for path, xml in _package(names).items():
        yield path, [xml.encode()]


def _within_row_limit(sheets: Iterable[Sheet], export: Export) -> Iterator[Sheet]:
    for name, rows in sheets:
        rows = iter(rows)
        header = next(rows)
        yield name, chain([header], islice(rows, MAX_ROWS - 1))
        for number, first in enumerate(rows, 2):
            export.tally.say(
                "The rows go on in further sheets, as one holds a million."
            )
            yield f"{name} {number}", chain([header, first], islice(rows, MAX_ROWS - 2))


def _sheet(rows: Iterable[list[Any]], export: Export) -> Iterator[bytes]:
    rows = iter(rows)
    header = next(rows)
    letters = [column_letters(index) for index in range(MAX_COLUMNS)]
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{70 if title in WIDE_COLUMNS else 20}" '
        'customWidth="1"/>'
        for n, title in enumerate(header, 1)
    )
    yield (
        f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    ).encode()
    for line, row in enumerate(chain([header], rows), 1):
        style = ' s="1"' if line == 1 else ""
        cells = "".join(
            cell_xml(letter, line, value, style, export)
            for letter, value in zip(letters, row, strict=False)
            if value is not None and value != ""
        )
        yield f'<row r="{line}">{cells}</row>'.encode()
    yield b"</sheetData></worksheet>"


def cell_xml(letters: str, line: int, value: Any, style: str, export: Export) -> str:
    start = f'<c r="{letters}{line}"{style}'
    if type(value) in (int, float) and abs(value) < 1e15:
        return f"{start}><v>{value}</v></c>"
    text = _fitted(as_text(value), line, export)
    text = escape(_NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
    return f'{start} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _fitted(text: str, line: int, export: Export) -> str:
    if 2 * len(text) > MAX_CELL_UNITS:
        units = text.encode("utf-16-le")
        if len(units) > 2 * MAX_CELL_UNITS:
            export.tally.count(
                f"Cells cut to Excel's {MAX_CELL_UNITS:,} characters, unlike in CSV",
                f"row {line}",
            )
            return units[: 2 * MAX_CELL_UNITS - 2].decode("utf-16-le", "ignore") + "…"
    return text


def _package(names: list[str]) -> dict[str, str]:
    def relations(targets: list[tuple[str, str]]) -> str:
        entries = "".join(
            f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
            for n, (kind, path) in enumerate(targets, 1)
        )
        namespace = f"{_SCHEMAS}/package/2006/relationships"
        return f'<Relationships xmlns="{namespace}">{entries}</Relationships>'

    parts = [("worksheet", f"worksheets/sheet{n + 1}.xml") for n in range(len(names))]
    parts.append(("styles", "styles.xml"))
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "workbook.xml"), *parts]
    )
    sheets = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
        for n, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            '<Default Extension="xml" ContentType="application/xml"/>'
            '<Default Extension="rels" ContentType="application/'
            f'vnd.openxmlformats-package.relationships+xml"/>{types}</Types>'
        ),
        "_rels/.rels": relations([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": relations(parts),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/>'
            f"</bookViews><sheets>{sheets}</sheets></workbook>"
        ),
        "xl/styles.xml": _STYLES,
    }
