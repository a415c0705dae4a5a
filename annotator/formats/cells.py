"""Labels and spans as they stand in a table's cell or under a JSON key."""

import ast
import re
import warnings
from typing import Any

import orjson

from annotator.formats.notes import quoted
from annotator.formats.records import BadRow, Span

LONGEST_LITERAL = 1_000_000  # Python's parser needs a hundred times that in memory.
SEPARATORS = (";", "|", "\n", ",")

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?!-\d+(?:[.,]\d+)?\Z)(?:[\t\r]|\s*[=+\-@])")


def guard_formula(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if type(value) is int:
        return str(value)
    try:
        return orjson.dumps(value).decode()
    except TypeError:
        raise BadRow("a value cannot be read as text", "Simplify it") from None


def unpack(value: Any) -> Any:
    """The list or object that a cell spells in JSON or Python; else the cell."""
    if not isinstance(value, str):
        return value
    cell = value.strip()
    if not cell.startswith(("[", "{", "('", '("')) or cell[-1] not in "]})":
        return value
    try:
        return orjson.loads(cell)
    except ValueError:
        if len(cell) > LONGEST_LITERAL:
            return value
    try:
        with warnings.catch_warnings(action="ignore"):
            # NumPy prints ['a' 'b'], which Python would read as ['ab'].
            literal = ast.literal_eval(re.sub(r"'\s+'(?=\w)", "', '", cell))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value
    return sorted(literal, key=str) if isinstance(literal, set) else literal


def holds_spans(value: Any) -> bool:
    value = unpack(value)
    if not isinstance(value, list) or not value:
        return False
    first = value[0]
    if isinstance(first, dict):
        return "start" in first or "start_offset" in first
    return isinstance(first, list | tuple)


def parse_labels(value: Any, separators: tuple[str, ...]) -> list[str] | None:
    """A plain cell is cut at the first of `separators` that it holds."""
    value = unpack(value)
    if isinstance(value, dict):
        value = _chosen(value)
    if isinstance(value, list | tuple):
        return list(dict.fromkeys(filter(None, map(_label_name, value))))
    cell = as_text(value).strip()
    if separators and cell[:1] + cell[-1:] in ("[]", "{}"):  # A list with no quotes.
        cell = cell[1:-1].replace('"', "").strip()
    for separator in separators:
        if separator in cell:
            return parse_labels(cell.split(separator), ()) or None
    return [cell] if cell else None


def _chosen(value: dict[Any, Any]) -> Any:
    if "choices" in value:
        return value["choices"]
    if all(score in (0, 1) for score in value.values()):  # spaCy's "cats"
        return [name for name, score in value.items() if score]
    return [value]


def _label_name(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("label", value.get("name", value))
    if isinstance(value, dict | list | tuple):
        raise BadRow(
            f"{quoted(value)} is not the name of a label",
            "Give a name or a list of names, or choose another label column",
        )
    return as_text(value).strip()


def labels_cell(labels: list[str] | None, *, several: bool) -> str:
    """Spell labels for people where `parse_labels` reads that back; else as JSON."""
    if labels is None:
        return ""
    cell = "; ".join(labels)
    is_plain = "[" not in cell and "{" not in cell
    if is_plain and parse_labels(cell, SEPARATORS if several else ()) == labels:
        return cell
    return as_text(labels)


def parse_spans(value: Any) -> list[Span] | None:
    value = unpack(value)
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        if not isinstance(value, list):
            raise TypeError
        return [span for entry in value for span in _spans_in(entry)]
    except (TypeError, ValueError, KeyError, OverflowError):
        raise BadRow(
            f"{quoted(value)} is not a list of spans",
            'Write them as [{"start": 0, "end": 4, "label": "PLACE"}]',
        ) from None


def check_quoted_words(spans: Any, text: str) -> None:
    """Spans that quote their words give away offsets that are counted another way."""
    for entry in unpack(spans):
        if isinstance(entry, dict) and isinstance(words := entry.get("text"), str):
            start, end, _ = _spans_in(entry)[0]
            if "".join(text[start:end].split()) != "".join(words.split()):
                raise BadRow(
                    f"its span {start}-{end} should be {quoted(words)}, but the text "
                    f"there is {quoted(text[start:end])}",
                    "Count in Unicode code points from 0, with the end excluded",
                )


def _spans_in(entry: Any) -> list[Span]:
    if isinstance(entry, dict):
        entry = {str(key).lower(): value for key, value in entry.items()}
        start = entry.get("start", entry.get("start_offset"))
        end = entry.get("end", entry.get("end_offset"))
        label = next((entry[key] for key in _SPAN_LABEL_KEYS if key in entry), None)
    else:
        start, end, label = entry
    names = parse_labels(label if isinstance(label, list) else [label], ())
    if not names:
        raise ValueError
    return [Span(_offset(start), _offset(end), name) for name in names]


_SPAN_LABEL_KEYS = ("label", "labels", "type", "entity_group", "entity", "tag")


def _offset(value: Any) -> int:
    return value if type(value) is int else int(as_text(value))


def parse_ranges(value: Any) -> list[tuple[int, int]] | None:
    """Return None for anything else: a user's own column may be called "read"."""
    value = unpack(value)
    if isinstance(value, list) and all(
        isinstance(pair, list) and [*map(type, pair)] == [int, int] for pair in value
    ):
        return [(start, end) for start, end in value]
    return None
