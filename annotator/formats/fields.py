"""Records from rows of named fields: a table's rows, or JSON objects."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from annotator.formats import cells, limits
from annotator.formats.columns import KNOWN_NAMES, Fields, Layout, choose_layout
from annotator.formats.records import BadRow, FormatError, Record, Row
from annotator.formats.source import Source

FieldRow = tuple[int, Fields] | FormatError  # With its line.

SAMPLE_ROWS = 200
ANSWER = "\0answer"  # Where a tool's own reader leaves a row's labels or spans.


def sampled(rows: Iterable[FieldRow]) -> tuple[list[Fields], Iterator[FieldRow]]:
    """The first rows, to choose by, and all the rows again."""
    rows = iter(rows)
    first = list(islice(rows, SAMPLE_ROWS))
    sample = [row[1] for row in first if not isinstance(row, FormatError)]
    return sample, chain(first, rows)


def converted(
    rows: Iterable[FieldRow], convert: Callable[[int, Fields], Fields], source: Source
) -> Iterator[FieldRow]:
    """`convert` takes a line and its fields. By `BadRow` it leaves that row out."""
    for row in rows:
        if isinstance(row, FormatError):
            yield row
            continue
        try:
            yield row[0], convert(*row)
        except BadRow as fault:
            yield source.error(row[0], *fault.args)


def answered_records(rows: Iterable[FieldRow], source: Source) -> Iterator[Row]:
    """For rows that hold their answer under `ANSWER`."""
    return records_from(rows, source, answered=True)


def records_from(
    rows: Iterable[FieldRow],
    source: Source,
    *,
    separator: str | None = None,
    answered: bool = False,
) -> Iterator[Row]:
    sample, rows = sampled(rows)
    columns = dict.fromkeys(chain.from_iterable(sample))
    columns.pop(ANSWER, None)
    choose = partial(choose_layout, sample=sample, source=source, answered=answered)
    layout = choose([*columns]) if columns else None
    separator = source.options.label_separator or separator
    usual = cells.SEPARATORS if source.task == "multilabel" else ()
    separators = (separator,) if separator else usual
    for row in rows:
        if isinstance(row, FormatError):
            yield row
            continue
        line, fields = row
        answer = fields.pop(ANSWER, None)
        if not fields.keys() <= columns.keys():
            # In JSON, the first labelled row may come long after the sample.
            new = fields.keys() - columns.keys()
            columns.update(dict.fromkeys(fields))
            if not layout or any(key.lower() in KNOWN_NAMES for key in new):
                sample.append(fields)
                layout = choose([*columns], text=layout.text if layout else ())
        if len(columns) > limits.MAX_COLUMNS:
            raise source.error(
                line,
                f"it has more than {limits.MAX_COLUMNS:,} columns",
                "Remove those that you do not need",
            )
        try:
            record = (
                _record(fields, layout, separators, source) if layout else Record("")
            )
        except BadRow as fault:
            yield source.error(line, *fault.args)
        else:
            record.line = line
            if answered and source.task == "spans":
                record.spans = answer
            elif answered:
                record.labels = answer
            yield record


def _record(
    fields: Fields, layout: Layout, separators: tuple[str, ...], source: Source
) -> Record:
    meta = fields.copy()
    text = meta.pop(layout.text[0], None)
    if type(text) is not str or len(layout.text) > 1:
        text = _joined([text, *(meta.pop(column, None) for column in layout.text[1:])])
    record = Record(text, meta=meta)
    if layout.id:
        meta.pop(layout.id, None)
        record.id = cells.as_text(fields.get(layout.id)).strip() or None
    answer = meta.pop(layout.answer, None) if layout.answer else None
    other = layout.other_answer and cells.unpack(meta.pop(layout.other_answer, None))
    if isinstance(meta.get("meta"), dict):
        meta.update(meta.pop("meta"))
    if answer and _is_the_models(meta):
        source.count("Labels left out because a model gave them")
    elif source.task == "spans":
        record.spans = cells.parse_spans(answer)
        if record.spans:
            cells.check_quoted_words(answer, text)
        record.read = cells.parse_ranges(meta.get("read"))
        if record.read is not None or meta.get("read") in ("", None):
            meta.pop("read", None)
    elif layout.several and text:
        record.labels = layout.several.take(meta, separators)
        if source.task == "classify":
            record.labels = record.labels or None
    elif answer is not None:
        record.labels = cells.parse_labels(answer, separators)
        if source.task == "classify" and answer == [] and "source" not in meta:
            record.labels = None  # Only our own exports mean "none applies" by this.
    if other:
        source.count(
            f"Rows whose “{layout.other_answer}” does not suit this kind of project"
        )
    for column in layout.ignored:
        meta.pop(column, None)
    return record


def _is_the_models(meta: Fields) -> bool:
    """In a user's own sheet, our columns get a prefix if their names were taken."""
    has_confidence = "confidence" in meta or "Handful confidence" in meta
    return has_confidence and meta.get("Handful source", meta.get("source")) == "model"


def _joined(parts: list[Any]) -> str:
    if any(isinstance(part, dict | list) for part in parts):
        raise BadRow("its text is a list or an object", "Choose another text column")
    return "\n\n".join(filter(None, map(cells.as_text, parts)))
