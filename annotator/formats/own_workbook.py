"""Add columns to a sheet of an Excel workbook, and copy all else byte for byte.

The XML is changed as a stream, since a library would hold every cell, and would lose
what it does not know, such as charts.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from typing import IO, Any
from xml.etree.ElementTree import ParseError, fromstring

from annotator.formats.export import Export, blocks_of
from annotator.formats.tables import Addition, column_letters, column_number
from annotator.formats.workbook import cell_xml
from annotator.formats.zipping import Member, zipped

WORKBOOK, RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


def _element(name: bytes) -> re.Pattern[bytes]:
    """Its groups are the namespace's prefix, the attributes and the content."""
    return re.compile(
        rb"<(\w+:|)%b\b([^>]*?)(?:/>|>(.*?)</\1%b\s*>)" % (name, name), re.S
    )


_ROW, _CELL, _MERGED, _EXTENT = map(
    _element, [b"row", b"c", b"mergeCell", b"dimension"]
)
_ROW_END = re.compile(rb".*</(?:\w+:)?row\s*>", re.S)
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
_COLUMN = re.compile(rb"""\sr=["']([A-Z]+)""")
_LAST_COLUMN = re.compile(rb""":([A-Z]+)\d+["']""")
_STYLE = re.compile(rb"""\ss=["']\d+["']""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")

_number = cache(lambda letters: column_number(letters.decode()))


def can_widen(file: IO[bytes], sheet: str) -> bool:
    """The reader also takes other formats, and XML that Excel would not."""
    try:
        with zipfile.ZipFile(file) as book:
            return _path_of(book, sheet).lower() in map(str.lower, book.namelist())
    except (zipfile.BadZipFile, LookupError, ParseError, StopIteration, ValueError):
        return False


def write(file: IO[bytes], addition: Addition, export: Export) -> Iterator[bytes]:
    with zipfile.ZipFile(file) as book:
        yield from zipped(_members(book, addition, export))


def _members(
    book: zipfile.ZipFile, addition: Addition, export: Export
) -> Iterator[Member]:
    sheet = _path_of(book, addition.table.sheet)
    for name in book.namelist():
        with book.open(name) as part:
            if name.lower() == sheet.lower():
                yield name, _widened(part, addition, export)
            else:
                yield name, blocks_of(part)


def _path_of(book: zipfile.ZipFile, title: str) -> str:
    sheets = fromstring(book.read(WORKBOOK)).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = fromstring(book.read(RELATIONS))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _stretches(xml: IO[bytes]) -> Iterator[bytes]:
    """All of the XML, cut only between rows."""
    held: list[bytes] = []
    for block in blocks_of(xml):
        if rows := _ROW_END.match(block):
            yield b"".join([*held, rows[0]])
            held, block = [], block[rows.end() :]
        held.append(block)
    yield b"".join(held)


def _cells(row: bytes | None) -> dict[int, re.Match[bytes]]:
    """By column, from 1. One with no address follows the one before."""
    cells, column = {}, 0
    for cell in _CELL.finditer(row or b""):
        address = _COLUMN.search(cell[2])
        column = _number(address[1]) if address else column + 1
        cells[column] = cell
    return cells


def _width(xml: IO[bytes]) -> int:
    """Cells that only have a style do not count."""
    width = 0
    for stretch in _stretches(xml):
        for row in _ROW.finditer(stretch):
            filled = (column for column, cell in _cells(row[3]).items() if cell[3])
            width = max([width, *filled])
        for merged in _MERGED.finditer(stretch):
            width = max([width, *map(_number, _LAST_COLUMN.findall(merged[2]))])
    return width


def _widened(xml: IO[bytes], addition: Addition, export: Export) -> Iterator[bytes]:
    width, added_to, line = _width(xml), addition.follow(), 0

    def widen(row: re.Match[bytes]) -> bytes:
        nonlocal line
        prefix, attributes, content = row.groups()
        number = _ROW_NUMBER.search(attributes)
        line = int(number[1]) if number else line + 1
        if not (values := added_to(line)):
            return row[0]
        cells = {column: cell[0] for column, cell in _cells(content).items()}
        is_header = line == addition.table.header_line
        style = _style_of(cells.get(width, b"")) if is_header else ""
        for column, cell in _new_cells(values, width, line, style, export):
            cells[column] = (
                re.sub(rb"</?", rb"\g<0>" + prefix, cell) if prefix else cell
            )
        content = b"".join(cells[column] for column in sorted(cells))
        attributes = _SPANS.sub(b"", attributes)
        return b"<%brow%b>%b</%brow>" % (prefix, attributes, content, prefix)

    # A row's spans and the sheet's extent are optional, and would now be too narrow.
    for stretch in _stretches(xml):
        yield _ROW.sub(widen, _EXTENT.sub(b"", stretch))


def _style_of(cell: bytes) -> str:
    style = _STYLE.search(cell.partition(b">")[0])
    return style[0].decode() if style else ""


def _new_cells(
    values: Sequence[Any], width: int, line: int, style: str, export: Export
) -> Iterator[tuple[int, bytes]]:
    for index, value in enumerate(values, width):
        if value is not None:
            letters = column_letters(index)
            yield index + 1, cell_xml(letters, line, value, style, export).encode()
