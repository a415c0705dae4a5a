"""Hugging Face: rows of tokens with tags in, and a dataset folder with a card out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

import yaml

from annotator.formats.cells import as_text, holds_spans, unpack
from annotator.formats.columns import Fields, asked_for, find_column
from annotator.formats.export import (
    Export,
    blocks_of,
    span_objects,
    whole_answers,
    without_overlaps,
)
from annotator.formats.fields import (
    ANSWER,
    FieldRow,
    answered_records,
    converted,
    records_from,
    sampled,
)
from annotator.formats.json_rows import json_line
from annotator.formats.notes import listed, quoted
from annotator.formats.records import BadRow, Record, Row, Span
from annotator.formats.source import Source
from annotator.formats.tokens import TAG, join_tokens, tagged_tokens
from annotator.formats.zipping import Member, zipped

WORD_NAMES = ("tokens", "words")
TAG_NAMES = ("ner tags", "tags", "labels", "ner")


def recognises(row: Fields) -> bool:
    words = unpack(row.get(find_column(WORD_NAMES, row)))
    if not isinstance(words, list) or not all(isinstance(w, str) for w in words):
        return False
    if "spans" in row or any(map(holds_spans, row.values())):
        return False
    return "text" not in row or any(_holds_tags(v, len(words)) for v in row.values())


def _holds_tags(value: Any, count: int) -> bool:
    tags = unpack(value)
    return (
        isinstance(tags, list)
        and 0 < len(tags) == count
        and all(type(tag) is int or TAG.fullmatch(str(tag)) for tag in tags)
    )


def read(rows: Iterable[FieldRow], source: Source) -> Iterator[Row]:
    if source.task == "spans":
        return answered_records(_items(rows, source), source)
    source.notes.say("Tags on tokens were left out: this project labels whole items.")
    return records_from(_items(rows, source), source)


def _items(rows: Iterable[FieldRow], source: Source) -> Iterator[FieldRow]:
    sample, rows = sampled(rows)
    word_column = find_column(WORD_NAMES, {key for row in sample for key in row})
    candidates = {
        key: None
        for row in sample
        if isinstance(words := unpack(row.get(word_column)), list)
        for key, value in row.items()
        if key != word_column and _holds_tags(value, len(words))
    }
    column = _tag_column(list(candidates), source) if source.task == "spans" else ""

    def item(line: int, fields: Fields) -> Fields:
        words, tags = unpack(fields.get(word_column)), unpack(fields.get(column))
        text, spans = _joined(words, tags, column, source)
        data = {k: v for k, v in fields.items() if k not in (*candidates, word_column)}
        return {**data, "text": text, ANSWER: spans}

    yield from converted(rows, item, source)


def _tag_column(candidates: list[str], source: Source) -> str:
    if source.options.label_column is not None:
        column = asked_for(source.options.label_column, candidates, source)
    else:
        column = find_column(TAG_NAMES, candidates) or next(iter(candidates), "")
    source.choices.answer_columns, source.choices.label_column = candidates, column
    if column:
        others = [name for name in candidates if name != column]
        left = f", and left out {listed(others)}" if others else ""
        source.notes.say(f"Took the tags from {quoted(column)}{left}.")
    return column


def _joined(
    words: Any, tags: Any, column: str, source: Source
) -> tuple[str, list[Span] | None]:
    if not isinstance(words, list):
        raise BadRow("it has no list of tokens", "Add one, or remove the row")
    words = [as_text(word) for word in words]
    if not tags:
        return " ".join(words), None
    if not isinstance(tags, list) or len(tags) != len(words):
        raise BadRow("its tokens and tags differ in number", "Give each token one tag")
    names = dict(enumerate(source.options.tag_names))
    if type(tags[0]) is int and not names:
        raise source.error(
            None,
            f"the tags in {quoted(column)} are numbers, and it does not name them",
            "Give the tag names in order, such as O, B-PER, I-PER",
        )
    tags = [names.get(tag, str(tag)) if type(tag) is int else str(tag) for tag in tags]
    untyped = column.removeprefix("tags_").removesuffix("_tags")
    return join_tokens(words, tags, untyped=untyped)


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    return zipped(_files(records, export), large=True)


def _files(records: Iterable[Record], export: Export) -> Iterator[Member]:
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        parts: dict[str, IO[bytes]] = {}
        for record in whole_answers(records, export):
            side = record.extra.get("split", "train").replace("dev", "validation")
            if side not in parts:
                parts[side] = stack.enter_context(TemporaryFile())
            parts[side].write(json_line(_row(record, export)))
            counts[side] += 1
        yield "README.md", [_card(export, counts).encode()]
        for side, part in parts.items():
            yield f"data/{side}.jsonl", blocks_of(part)


def _row(record: Record, export: Export) -> Fields:
    row: Fields = {"id": record.id, "text": record.text}
    if export.task == "classify":
        row["label"] = record.labels[0] if record.labels else None
        if record.labels == []:
            export.tally.count("Items to which no label applies, written as unlabelled")
    elif export.task == "multilabel":
        row["labels"] = record.labels
    else:
        flat = without_overlaps(record, export)
        tokens = list(tagged_tokens(flat, 0, len(record.text)))
        row["spans"] = span_objects(record.spans)
        row["tokens"] = [record.text[start:end] for start, end, _ in tokens]
        row["ner_tags"] = None if record.spans is None else [t.tag for t in tokens]
    others = record.meta | record.extra
    for key, dtype in _other_columns(export).items():
        value = others.get(key)
        row[key] = value if value is None or dtype != "string" else as_text(value)
    return row


def _other_columns(export: Export) -> dict[str, str]:
    """Each with its type. Metadata is text, since one column cannot mix types."""
    taken = ("id", "text", "label", "labels", "spans", "tokens", "ner_tags", "split")
    types = dict.fromkeys(export.extra_keys + export.meta_keys, "string")
    if "confidence" in export.extra_keys:
        types["confidence"] = "float64"
    return {key: dtype for key, dtype in types.items() if key not in taken}


def _features(export: Export) -> list[Fields]:
    def column(name: str, dtype: Any = "string") -> Fields:
        return {"name": name, "dtype": dtype}

    def classes(names: list[str]) -> Fields:
        return {"class_label": {"names": {str(i): n for i, n in enumerate(names)}}}

    tags = ["O", *(f"{position}-{name}" for name in export.labels for position in "BI")]
    span = [column("start", "int32"), column("end", "int32"), column("label")]
    answer: dict[str, list[Fields]] = {
        "classify": [column("label", classes(export.labels))],
        "multilabel": [{"name": "labels", "sequence": classes(export.labels)}],
        "spans": [
            {"name": "spans", "list": span},
            {"name": "tokens", "sequence": "string"},
            {"name": "ner_tags", "sequence": classes(tags)},
        ],
    }
    others = [column(*pair) for pair in _other_columns(export).items()]
    return [column("id"), column("text"), *answer[export.task], *others]


def _card(export: Export, counts: Counter[str]) -> str:
    is_tagging = export.task == "spans"
    files = [{"split": side, "path": f"data/{side}.jsonl"} for side in counts]
    header = {
        "pretty_name": export.name,
        "task_categories": [f"{'token' if is_tagging else 'text'}-classification"],
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": _features(export)},
    }
    sizes = "".join(f"| {side} | {count:,} |\n" for side, count in counts.items())
    labels = "".join(f"- {label}\n" for label in export.labels)
    offsets = "Offsets in `spans` are code points, end excluded. " if is_tagging else ""
    return (
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n# {export.name}\n\n"
        f"Exported from Handful. {offsets}Unlabelled items have no value in the label "
        "columns. Add a description and a licence before you share it.\n\n"
        '```python\ndatasets.load_dataset("path/to/this/folder")\n```\n\n'
        f"| Split | Items |\n|---|---|\n{sizes}\n## Labels\n\n{labels}"
    )
