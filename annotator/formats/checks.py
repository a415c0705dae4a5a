"""What holds for every record, whichever reader it came from."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats import limits
from annotator.formats.notes import listed, quoted
from annotator.formats.records import UNSTORABLE, BadRow, FormatError, Record, Row, Span
from annotator.formats.source import Source
from modeling.overlaps import keep_longest


def checked(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, FormatError):
            yield row
            continue
        row.file = source.name
        try:
            _check(row, source)
        except BadRow as fault:
            yield source.error(row.line, *fault.args)
        else:
            yield row


def _check(record: Record, source: Source) -> None:
    if not record.text or record.text.isspace():
        raise BadRow("it has no text", "Fill in its text, or remove the row")
    _check_text(record.text, "its text", limits.MAX_ITEM_CHARACTERS)
    if record.id:
        _check_text(record.id, "its id", limits.MAX_ID_CHARACTERS)
    if record.meta:
        _check_value(record.meta, depth=0)
    if source.task == "spans":
        if record.labels:
            source.count("Labels of whole items left out, as this project marks spans")
        record.labels = None
        if record.spans:
            record.spans = _checked_spans(record, source)
        if record.read is not None:
            _check_read_ranges(record)
        return
    if record.spans:
        source.count(
            "Spans left out, as this project labels whole items",
            times=len(record.spans),
        )
    record.spans = record.read = None
    for label in record.labels or ():
        _check_text(label, "a label", limits.MAX_LABEL_CHARACTERS)
    if source.task == "classify" and record.labels and len(record.labels) > 1:
        raise BadRow(
            f"it has {len(record.labels)} labels ({listed(record.labels)}), "
            "and this project takes one per item",
            "Keep one, or import it into a project with several labels per item",
        )


def _check_text(text: str, what: str, limit: int) -> None:
    if len(text) > limit:
        raise BadRow(
            f"{what} has {len(text):,} characters, and the limit is {limit:,}",
            "Shorten or split it, or check the choice of columns",
        )
    if "\0" in text:
        raise BadRow(f"{what} holds a NUL character", "Remove it")
    if not text.isascii() and UNSTORABLE.search(text):
        raise BadRow(
            f"{what} holds a broken character",
            "Choose the file's encoding, or mend the character and save it as UTF-8",
        )


def _check_value(value: Any, *, depth: int) -> None:
    if isinstance(value, str):
        _check_text(value, "one of its columns", limits.MAX_ITEM_CHARACTERS)
    elif isinstance(value, dict | list):
        if depth > limits.MAX_VALUE_DEPTH:
            raise BadRow(
                f"a value is nested more than {limits.MAX_VALUE_DEPTH} deep",
                "Flatten or remove it",
            )
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(part, depth=depth + 1)


def _checked_spans(record: Record, source: Source) -> list[Span]:
    """Sort the spans. Of those that overlap, keep the longest, unless all may stay."""
    spans = []
    trimmed = (span._replace(label=span.label.strip()) for span in record.spans or ())
    for span in sorted(dict.fromkeys(trimmed), key=lambda span: span[:2]):
        if not span.label:
            raise BadRow("one of its spans has no label", "Give it one, or remove it")
        _check_text(span.label, "a label", limits.MAX_LABEL_CHARACTERS)
        if not 0 <= span.start <= span.end <= len(record.text):
            raise BadRow(
                f"its {quoted(span.label)} span {span.start}-{span.end} "
                f"does not fit the text (0-{len(record.text)})",
                "Count in Unicode code points from 0, with the end excluded",
            )
        if record.text[span.start : span.end].strip():
            spans.append(span)
        else:
            source.count("Empty spans left out", record.line)
    kept = sorted(spans) if source.options.keep_overlaps else keep_longest(spans)
    for _ in range(len(spans) - len(kept)):
        source.count(
            "Overlapping spans left out, keeping the longest (a project's settings can "
            "allow them)",
            record.line,
        )
    return kept


def _check_read_ranges(record: Record) -> None:
    for start, end in record.read or ():
        if not 0 <= start <= end <= len(record.text):
            raise BadRow(
                f"its read range {start}-{end} does not fit the text",
                "Correct the range, or remove “read”",
            )
