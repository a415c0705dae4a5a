"""Read any file: recognise its format, and check what its reader gives."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import BinaryIO

from annotator.formats import (
    conll,
    delimited,
    doccano,
    excel,
    fasttext,
    folders,
    huggingface,
    json_rows,
    label_studio,
    limits,
    pdf,
    plain,
    prodigy,
    webanno,
    word,
)
from annotator.formats.checks import checked
from annotator.formats.fields import records_from, sampled
from annotator.formats.notes import listed, quoted
from annotator.formats.options import Choices, ReadOptions
from annotator.formats.recognising import recognise
from annotator.formats.records import Row
from annotator.formats.source import Gauge, Source
from modeling.types import Task

FORMATS = {
    "csv": "CSV or TSV",
    "excel": "Excel",
    "json": "JSON",
    "text": "plain text",
    "pdf": "PDF",
    "docx": "Word",
    "zip": "a folder or zip",
    "conll": "CoNLL",
    "doccano": "doccano",
    "label-studio": "Label Studio",
    "prodigy": "Prodigy",
    "webanno": "WebAnno TSV 3",
    "fasttext": "fastText",
    "huggingface": "Hugging Face tokens",
}
READERS: dict[str, Callable[[Source], Iterable[Row]]] = {
    "text": plain.read,
    "pdf": pdf.read,
    "docx": word.read,
    "conll": conll.read,
    "webanno": webanno.read,
    "fasttext": fasttext.read,
}
# Rows of named fields, and the tools that give such rows a meaning of their own.
TABLES = {
    "csv": delimited.read_rows,
    "excel": excel.read_rows,
    "json": json_rows.read_rows,
}
TOOLS = {
    "label-studio": label_studio,
    "prodigy": prodigy,
    "huggingface": huggingface,
    "doccano": doccano,
}
DAMAGE = (
    *(gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, UnicodeDecodeError),
)


@dataclass
class Reading:
    # A yielded error is a row left out; a raised one refuses the file.
    rows: Generator[Row, None, None]
    notes: list[str]  # Complete once `rows` is exhausted.
    choices: Choices
    gauge: Gauge


def read_file(
    file: BinaryIO, *, name: str, task: Task, options: ReadOptions | None = None
) -> Reading:
    source = Source(file, name, task, options or ReadOptions())
    return Reading(
        _read_upload(source), source.notes.sentences, source.choices, source.gauge
    )


def _read_upload(source: Source) -> Generator[Row, None, None]:
    if source.file.seek(0, 2) > limits.MAX_FILE_BYTES:
        raise source.error(
            None,
            f"it is larger than {limits.in_words(limits.MAX_FILE_BYTES)}",
            "Import it in parts",
        )
    if source.options.format not in (None, *FORMATS):
        raise source.error(
            None,
            f"there is no format {quoted(source.options.format)}",
            f"Choose from {listed(FORMATS, most=len(FORMATS))}",
        )
    rows = _read_any(source)
    if (first := next(rows, None)) is None:
        raise source.error(None, "it holds no items", "Check that it is the right file")
    yield first
    yield from rows
    source.notes.close()


def _read_any(source: Source) -> Iterator[Row]:
    try:
        if source.first_bytes(2) == b"\x1f\x8b":
            with TemporaryFile() as unpacked:
                _gunzip(source, unpacked)
                yield from _read_unpacked(replace(source, file=unpacked))
        else:
            yield from _read_unpacked(source)
    except DAMAGE:
        raise source.error(
            None, "it is damaged, or packed in a rare way", "Save or zip it again"
        ) from None


def _gunzip(source: Source, target: BinaryIO) -> None:
    source.file.seek(0)
    with gzip.GzipFile(fileobj=source.file, mode="rb") as packed:
        while block := packed.read(1024**2):
            source.unpacked.size += len(block)
            source.check_unpacked()
            target.write(block)


def _read_unpacked(source: Source) -> Iterator[Row]:
    size = source.file.seek(0, 2) or 1
    source.gauge.share = lambda: 1 if source.file.closed else source.file.tell() / size
    asked = source.options.format
    found = recognise(source)
    # What was asked for names a kind of text; a zip's or a PDF's own bytes overrule it.
    is_text = found not in ("zip", "pdf", "docx", "excel")
    format = asked if is_text and asked in (*READERS, "csv", "json") else found
    if format == "zip":
        source.choices.format = format
        return folders.read(source, _read_any)
    if format in READERS:
        _announce(format, source)
        return checked(READERS[format](source), source)
    return checked(_read_table(format, source), source)


def _read_table(format: str, source: Source) -> Iterator[Row]:
    asked = source.options.format
    sample, rows = sampled(TABLES[format](source))
    tools = (name for name, tool in TOOLS.items() if any(map(tool.recognises, sample)))
    tool = asked if asked in TOOLS else None if asked in TABLES else next(tools, None)
    _announce(tool or format, source)
    if not tool:
        return records_from(rows, source)
    return TOOLS[tool].read(rows, source)


def _announce(format: str, source: Source) -> None:
    source.choices.format = format
    source.notes.say(f"Read as {FORMATS[format]}.", first=True)
