"""JSON Lines, and JSON that holds a list of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from annotator.formats import limits
from annotator.formats.cells import holds_spans
from annotator.formats.export import Export, span_objects
from annotator.formats.fields import FieldRow
from annotator.formats.records import FormatError, Record
from annotator.formats.source import Source

# Python and pandas write NaN for a missing value, though JSON has no such thing.
_LENIENT = json.JSONDecoder(parse_constant=lambda name: None, strict=False)
# An object with one of these is an item, whatever lists it holds besides.
_DOCUMENT_KEYS = ("data", "content", "body", "sentence", "document")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def read_rows(source: Source) -> Iterator[FieldRow]:
    values = _lines(source) if _has_a_value_per_line(source) else _stream(source)
    for value in values:
        if isinstance(value, FormatError):
            yield value
            continue
        line, row = value
        if isinstance(row, dict):
            yield line, row
        elif isinstance(row, str):
            yield line, {"text": row}
        else:
            yield source.error(
                line, "it is not a JSON object", 'Write each item as {"text": "…"}'
            )


def _has_a_value_per_line(source: Source) -> bool:
    lines = [line.strip() for line in source.head.lstrip().split("\n")[:3]]
    if lines[0].startswith("[") or lines[0] == "{":
        return False
    if source.suffix in (".jsonl", ".ndjson"):
        return True
    return len(lines) > 1 and lines[0].endswith("}") and lines[1].startswith("{")


def _lines(source: Source) -> Iterator[tuple[int, Any] | FormatError]:
    for number, line in enumerate(source.lines(), 1):
        try:
            yield number, orjson.loads(line)
        except ValueError:
            if line := line.strip().lstrip("\ufeff").removesuffix(","):
                try:
                    yield number, _LENIENT.decode(line)
                except (ValueError, RecursionError) as error:
                    yield _invalid(error, number, source)


def _invalid(error: Exception, line: int, source: Source) -> FormatError:
    if isinstance(error, json.JSONDecodeError):
        detail = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    else:
        detail = "too deeply nested, or a number is too long"
    return source.error(line, f"it is not valid JSON ({detail})", "Mend it there")


def _stream(source: Source) -> Iterator[tuple[int, Any]]:
    """Decode one element at a time, so that memory stays flat."""
    blocks = source.blocks()
    text, at, line = "", 0, 1
    in_list = False

    def read_more() -> bool:
        nonlocal text, at
        parts, wanted = [text[at:]], len(text) - at
        if wanted > limits.MAX_ROW_CHARACTERS:
            raise source.too_long(line)
        # Doubling keeps the retries on a long value linear.
        while wanted >= 0 and (block := next(blocks, "")):
            parts.append(block)
            wanted -= len(block)
        text, at = "".join(parts), 0
        return len(parts) > 1

    while at < len(text) or read_more():
        if gap := _BETWEEN_VALUES.match(text, at)[0]:  # type: ignore[index]
            at, line = at + len(gap), line + gap.count("\n")
            continue
        if text[at] == ("]" if in_list else "["):
            at, in_list = at + 1, not in_list
            continue
        try:
            value, end = _LENIENT.raw_decode(text, at)
        except json.JSONDecodeError as error:
            bad_line = line + text.count("\n", at, error.pos)
            cut_off = "Unterminated" in error.msg or error.pos > len(text) - 16
            if cut_off and read_more():
                continue
            raise _invalid(error, bad_line, source) from None
        except (ValueError, RecursionError) as error:
            raise _invalid(error, line, source) from None
        for row in [value] if in_list else _unwrap(value, source):
            yield line, row
        at, line = end, line + text.count("\n", at, end)
    if in_list:
        raise source.error(line, "it ends before its list does", "Export it again")


def _unwrap(value: Any, source: Source) -> list[Any]:
    """The rows in {"data": [...]}, or in pandas' {"text": {"0": ...}, ...}."""
    if not isinstance(value, dict) or not value:
        return [value]
    by_name = {key.lower(): part for key, part in value.items()}
    text, data = by_name.get("text", by_name.get("texts")), by_name.get("data")
    if isinstance(text, dict) and all(isinstance(v, dict) for v in value.values()):
        return [{key: value[key].get(row) for key in value} for row in text]
    if isinstance(text, list):
        columns = {key: part for key, part in value.items() if isinstance(part, list)}
        is_table = "text" not in by_name or columns.keys() == value.keys()
        if is_table and all(len(column) == len(text) for column in columns.values()):
            rows = zip(*columns.values(), strict=True)
            return [dict(zip(columns, row, strict=True)) for row in rows]
    is_document = any(isinstance(by_name.get(name), str) for name in _DOCUMENT_KEYS)
    if by_name.get("text") is not None or is_document or isinstance(data, dict):
        return [value]
    if all(isinstance(part, dict) and "text" in part for part in value.values()):
        return [{"id": key} | part for key, part in value.items()]
    lists = [
        part
        for part in value.values()
        if isinstance(part, list) and part and isinstance(part[0], dict)
        if not holds_spans(part) or "label" not in part[0]
    ]
    return [row for part in lists for row in part] if lists else [value]


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    for record in records:
        row: dict[str, Any] = {"id": record.id, "text": record.text}
        if export.task == "spans":
            row["spans"] = span_objects(record.spans)
            if record.read is not None:
                row["read"] = record.read
            if record.chains:
                row["chains"] = record.chains
        else:
            row["labels"] = record.labels
        row.update(record.extra)
        if record.meta:
            row["meta"] = record.meta
        yield json_line(row)


def json_line(row: Any) -> bytes:
    line = dump(row)
    if not line.isascii():
        # Python's `splitlines` and JavaScript take these for line ends.
        for character in "\x85\u2028\u2029":
            line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line + b"\n"


def dump(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # An integer past 64 bits.
        return json.dumps(value, ensure_ascii=False).encode()
