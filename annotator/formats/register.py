"""A register of spans: a row per document, and a sheet of every mention."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from annotator.formats.export import Export, distinct_titles
from annotator.formats.records import Record
from annotator.formats.workbook import write_sheets

CONTEXT_CHARACTERS = 60
OPENING_CHARACTERS = 200
MENTION_TITLES = ["document", "type", "mention", "page", "start", "end", "context"]


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    with TemporaryFile() as mentions:  # They wait until the first sheet is complete.
        sheets = [
            ("Documents", _documents(records, export, mentions)),
            ("Mentions", _replayed(mentions, MENTION_TITLES + export.extra_keys)),
        ]
        yield from write_sheets(sheets, export)


def _documents(
    records: Iterable[Record], export: Export, mentions: IO[bytes]
) -> Iterator[list[Any]]:
    ours = ["document", "text", "read", *export.labels, *export.extra_keys]
    yield ours + distinct_titles(export.meta_keys, ours)
    for number, record in enumerate(records, 1):
        document = record.id or number
        extra = [record.extra.get(key) for key in export.extra_keys]
        found: dict[str, dict[str, None]] = {label: {} for label in export.labels}
        for label, words, *place in _mentions(record):
            found[label][words] = None
            row = [document, label, words, *place, *extra]
            mentions.write(orjson.dumps(row) + b"\n")
        opening = _one_line(record.text[:OPENING_CHARACTERS])
        yield [
            document,
            opening + "…" * (len(record.text) > OPENING_CHARACTERS),
            _how_much_was_read(record),
            *("; ".join(words) for words in found.values()),
            *extra,
            *map(record.meta.get, export.meta_keys),
        ]


def _how_much_was_read(record: Record) -> str:
    if record.spans is None or record.extra.get("source") == "model":
        return "no"
    return "yes" if record.read is None else "partly"


def _mentions(record: Record) -> Iterator[tuple[Any, ...]]:
    text = record.text
    breaks = [match.start() for match in re.finditer("\f", text)]
    first = record.meta.get("page", 1 if breaks or "pages" in record.meta else None)
    for start, end, label in record.spans or ():
        page = first + bisect(breaks, start) if isinstance(first, int) else first
        around = text[max(0, start - CONTEXT_CHARACTERS) : end + CONTEXT_CHARACTERS]
        yield label, _one_line(text[start:end]), page, start, end, _one_line(around)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _replayed(rows: IO[bytes], header: list[str]) -> Iterator[list[Any]]:
    yield header
    rows.seek(0)
    yield from map(orjson.loads, rows)
