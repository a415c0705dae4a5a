"""Read any file: recognise its format, and check what its reader gives."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, cast

from annotator.formats import delimited, json_rows, plain
from annotator.formats.checks import checked
from annotator.formats.fields import records_from
from annotator.formats.options import Choices, ReadOptions
from annotator.formats.records import Row
from annotator.formats.source import Source
from modeling.types import Task


@dataclass
class Reading:
    rows: Iterator[Row]  # A yielded error is a row left out; a raised one, the file.
    notes: list[str]  # Complete once `rows` is exhausted.
    choices: Choices


def read_file(
    file: BinaryIO, *, name: str, task: Task, options: ReadOptions | None = None
) -> Reading:
    source = Source(file, name, task, options or ReadOptions())
    return Reading(_rows(source), source.notes.sentences, source.choices)


def _rows(source: Source) -> Iterator[Row]:
    if source.first_bytes(2) == b"\x1f\x8b":
        source.file.seek(0)
        source.file = cast(BinaryIO, gzip.GzipFile(fileobj=source.file))
    try:
        if source.suffix in (".csv", ".tsv"):
            rows = records_from(delimited.read_rows(source), source)
        elif source.suffix in (".json", ".jsonl", ".ndjson"):
            rows = records_from(json_rows.read_rows(source), source)
        else:
            rows = plain.read(source)
        yield from checked(rows, source)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise source.error(None, "it is damaged", "Compress it again") from None
    source.notes.close()
