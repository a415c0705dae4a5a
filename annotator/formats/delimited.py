"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from annotator.formats import limits
from annotator.formats.cells import as_text, guard_formula, unguard_formula
from annotator.formats.columns import KNOWN_NAMES, plain_name
from annotator.formats.export import Export, batched, table_rows
from annotator.formats.fields import FieldRow
from annotator.formats.records import Record
from annotator.formats.source import Source
from annotator.formats.tables import TITLE_ROWS, GridRow, named_rows

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
ONE_COLUMN = "\x1f"  # A separator that no text holds.

csv.field_size_limit(limits.MAX_ROW_CHARACTERS)


def has_header(head: str) -> bool:
    """Excel saves a tab-separated table as .txt."""
    first = head.lstrip().partition("\n")[0][:2000]
    names = {plain_name(cell.strip('" ')) for cell in re.split("[,;\t]", first)}
    return len(names & KNOWN_NAMES) > 1 or ("text" in names and "\t" in first)


def has_even_tabs(head: str) -> bool:
    lines = [line for line in head.split("\n")[:-1][:200] if line.strip()]
    tabs = {line.count("\t") for line in lines}
    is_cut = any("\t" in line.strip() for line in lines)  # Not merely indented.
    return len(lines) > 2 and len(tabs) == 1 and is_cut


def read_rows(source: Source) -> Iterator[FieldRow]:
    return named_rows(read_grid(source), source)


def open_reader(source: Source, *, strict: bool = True) -> Any:
    separator = find_separator(source)
    if separator in SEPARATORS:
        source.notes.say(f"Its columns are separated by {SEPARATORS[separator]}.")
    is_quoted = separator != "\t" or _quotes_pair_up(source)
    if not is_quoted:
        source.notes.say("Its quotes do not pair up, so they were kept as text.")
    return csv.reader(
        source.lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        strict=strict,
        skipinitialspace=_is_padded(source.head, separator),
    )


def read_grid(source: Source) -> Iterator[GridRow]:
    reader = open_reader(source)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if "limit" in str(error):
                raise source.too_long(line) from None
            remedy = 'Close the quote, and write a quote inside a text twice ("")'
            if reader.line_num > line or "end of data" in str(error):
                raise source.error(
                    line, "a quote opens here and is never closed", remedy
                ) from None
            yield source.error(line, "text follows a closing quote", remedy)
            continue
        if cells is None:
            return
        if line == 1 and _declared_separator(source.head):
            continue
        yield line, [unguard_formula(c) if c[:1] == "'" else c for c in cells]


def find_separator(source: Source) -> str:
    if declared := _declared_separator(source.head):
        return declared
    usual = "\t" if source.suffix in (".tsv", ".tab") else ","
    fits = {s: _fit(source.head, s) for s in (usual, *SEPARATORS, ONE_COLUMN)}
    return max(fits, key=fits.__getitem__)


def _declared_separator(head: str) -> str:
    match = re.match(r'"?sep=([,;|\t])"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    return match[1] if match else ""


def _fit(head: str, separator: str) -> tuple[int, float]:
    """How many known column names it reveals, and how evenly it cuts the rows."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        rows.extend(islice(filter(None, reader), 200))
    known = max(
        (
            len(KNOWN_NAMES & {plain_name(cell[:100].strip(' "')) for cell in row})
            + (len(row) > 1)
            for row in rows[:TITLE_ROWS]
            if any(plain_name(cell[:100].strip(' "')) in KNOWN_NAMES for cell in row)
        ),
        default=0,
    )
    if separator == ONE_COLUMN:
        # It wins under a lone known header, or if no separator cuts most rows alike.
        return known, 2 if known else 0.6
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return known, max(widths.values(), default=0) / max(len(rows), 1)


def _is_padded(head: str, separator: str) -> bool:
    """Was it typed with a space after each separator, as in `a, "b, c"`?"""
    lines = [line for line in head.splitlines()[:20] if separator in line]
    outside_quotes = re.sub(r'"[^"]*"', " ", "\n".join(lines))
    pattern = re.escape(separator) + r"[^ \n]"
    is_spaced = bool(lines) and separator + " " in lines[0]
    return is_spaced and len(lines) > 1 and not re.search(pattern, outside_quotes)


def _quotes_pair_up(source: Source) -> bool:
    """Many programs write TSV with no quoting at all."""
    try:
        rows = csv.reader(source.lines(), delimiter="\t", strict=True)
        return not any(map(_swallowed_rows, rows))
    except csv.Error:
        return False


def _swallowed_rows(cells: list[str]) -> bool:
    """Two stray quotes may pair up by chance, around lines that are each a full row."""
    lines = "\t".join(cells).split("\n")
    tabs = len(cells) - 1
    return len(lines) > 1 and tabs > 0 and all(x.count("\t") == tabs for x in lines)


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    return write_grid(table_rows(records, export))


def write_grid(rows: Iterable[list[Any]], separator: str = ",") -> Iterator[bytes]:
    yield "\ufeff".encode()  # Without it, Excel reads UTF-8 as a local code page.
    for batch in batched(rows, 200):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(
            [guard_formula(as_text(cell)) if cell is not None else "" for cell in row]
            for row in batch
        )
        yield text.getvalue().encode()
