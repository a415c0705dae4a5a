"""doccano's JSON Lines, JSON and CSV, from its old versions and its new."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, cast

from annotator.formats.cells import holds_spans
from annotator.formats.columns import Fields
from annotator.formats.export import Export, batched, whole_answers
from annotator.formats.fields import FieldRow, converted, records_from
from annotator.formats.offsets import Utf16
from annotator.formats.records import Record, Row, Span
from annotator.formats.source import Source

# doccano exports texts that nobody opened just like texts with no spans. Its users
# work down one list, so a long run of them is where the work stopped.
UNREAD_RUN = 20
VOTING_ROWS = 2000
UNITS = {"code-points": "code points", "utf-16": "UTF-16 units"}


def recognises(row: Fields) -> bool:
    is_export = {"id", "text", "label"} <= row.keys() and row.get("Comments") == []
    is_csv_export = [*row][:2] == ["id", "text"] and [*row][-2:] == [
        "label",
        "Comments",
    ]
    if is_export or is_csv_export or "annotation_approver" in row:
        return True
    return any(
        isinstance(value := row.get(key), list)
        and holds_spans(value)
        and (isinstance(value[0], list) or "start_offset" in value[0])
        for key in ("label", "labels", "entities")
    )


def read(rows: Iterable[FieldRow], source: Source) -> Iterator[Row]:
    separator = None if source.choices.header_line is None else "#"
    tidied = converted(rows, partial(_tidied, source=source), source)
    records = records_from(tidied, source, separator=separator)
    if source.task != "spans":
        return records
    return _without_unread(_all_in_points(records, source), source)


def _tidied(line: int, fields: Fields, *, source: Source) -> Fields:
    if isinstance(relations := fields.pop("relations", None), list):
        source.count("Relations left out", line, len(relations))
    if "annotations" in fields and "label" not in fields:
        fields["label"] = fields.pop("annotations")
        source.notes.say(
            "This old export has label numbers and no names: "
            "rename the labels afterwards."
        )
    for key in ("Comments", "annotation_approver"):
        if not fields.get(key):
            fields.pop(key, None)
    for key in ("label", "cats"):
        if source.task != "spans" and fields.get(key) == []:
            fields[key] = None
    return fields


def _all_in_points(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    """Where both ways of counting fit a row's words, the rows around it decide."""
    votes: Counter[str | None] = Counter()
    for batch in batched(rows, VOTING_ROWS):
        marked = [r for r in batch if isinstance(r, Record) and not r.text.isascii()]
        votes.update(_better_fit(record.text, record.spans or []) for record in marked)
        usual = "utf-16" if votes["utf-16"] > votes["code-points"] else "code-points"
        for record in marked:
            _to_points(record, usual, source)
        yield from batch


def _from_units(text: str, spans: list[Span]) -> list[Span]:
    points = Utf16(text).to_points
    return [Span(points(start), points(end), label) for start, end, label in spans]


def _better_fit(text: str, spans: list[Span]) -> str | None:
    as_points, as_units = _misfit(text, spans), _misfit(text, _from_units(text, spans))
    if as_points == as_units:
        return None
    return "code-points" if as_points < as_units else "utf-16"


def _misfit(text: str, spans: list[Span]) -> int:
    """How many edges fall inside a word, on a space or outside the text."""
    count = 0
    for start, end, _ in spans:
        if not 0 <= start < end <= len(text):
            count += 100
            continue
        count += text[start].isspace() + text[end - 1].isspace()
        edges = [edge for edge in (start, end) if 0 < edge < len(text)]
        count += sum(text[edge - 1 : edge + 1].isalnum() for edge in edges)
    return count


def _to_points(record: Record, usual: str, source: Source) -> None:
    """doccano's editor counts UTF-16 units; spans that were uploaded keep theirs."""
    spans, meta = record.spans or [], record.meta
    stated = meta.pop("offsets") if meta.get("offsets") == "utf-16" else None
    in_points = _from_units(record.text, spans)
    if in_points == spans:
        return
    unit, why = source.options.offsets or stated, "as stated"
    if not unit:
        unit, why = _better_fit(record.text, spans), "as that fits the words"
    if not unit:
        unit, why = usual, "though both ways fit the words, so check them"
    source.choices.offsets = source.options.offsets or usual
    source.count(
        f"Rows with emoji whose offsets were read as {UNITS[unit]}, {why}", record.line
    )
    if unit == "utf-16":
        record.spans = in_points


def _without_unread(rows: Iterable[Row], source: Source) -> Iterator[Row]:
    asked = source.options.empty_is_answer
    source.choices.empty_is_answer = asked is not False
    for is_empty, run in groupby(
        rows, lambda r: isinstance(r, Record) and r.spans == []
    ):
        if not is_empty:
            yield from run
            continue
        first = list(islice(run, UNREAD_RUN))
        was_read = len(first) < UNREAD_RUN if asked is None else asked
        for row in chain(first, run):
            state = "read" if was_read else "not yet read"
            source.count(f"Texts with no spans, taken as {state}", row.line)
            yield row if was_read else replace(cast(Record, row), spans=None)


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    for record in whole_answers(records, export):
        # doccano fails on a key that only some rows have, so the rest goes in "meta".
        meta = record.meta | record.extra
        row: dict[str, Any] = {"id": record.id, "text": record.text, "meta": meta}
        if record.labels == []:
            export.tally.count("Items to which no label applies, written as unlabelled")
        if record.labels is not None:
            row["label"] = record.labels
        if record.spans is not None:
            units = Utf16(record.text).to_units  # What its editor shows correctly.
            row["label"] = [(units(a), units(b), name) for a, b, name in record.spans]
            if row["label"] != record.spans:
                meta["offsets"] = "utf-16"
        # In ASCII, since doccano guesses the encoding and can garble a rare emoji.
        yield json.dumps(row).encode() + b"\n"
