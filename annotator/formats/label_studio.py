"""Label Studio: its full JSON, and its flat JSON-MIN, CSV and TSV."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from annotator.formats.cells import parse_labels, parse_spans, unpack
from annotator.formats.columns import Fields, answer_columns, asked_for
from annotator.formats.export import Export, whole_answers
from annotator.formats.fields import (
    ANSWER,
    FieldRow,
    answered_records,
    converted,
    sampled,
)
from annotator.formats.json_rows import dump
from annotator.formats.notes import quoted
from annotator.formats.records import BadRow, FormatError, Record, Row
from annotator.formats.source import Source

BOOKKEEPING = frozenset(
    ["annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"]
)


def recognises(row: Fields) -> bool:
    is_plain = {"text", "label", "labels", "spans"} & row.keys()
    return _is_flat(row) or (isinstance(row.get("data"), dict) and not is_plain)


def _is_flat(row: Fields) -> bool:
    return "annotation_id" in row and "annotator" in row


def read(rows: Iterable[FieldRow], source: Source) -> Iterator[Row]:
    sample, every = sampled(rows)
    if any(map(_is_flat, sample)):
        return answered_records(_flat_items(every, sample, source), source)
    items = converted(every, partial(_full_item, source=source), source)
    return answered_records(items, source)


def _agreed(answers: list[list[Any]], line: int, source: Source) -> list[Any] | None:
    if len({frozenset(answer) for answer in answers}) > 1:
        source.count("Items left unlabelled because their annotators disagree", line)
        return None
    return answers[0] if answers else None


def _full_item(line: int, task: Fields, *, source: Source) -> Fields:
    if not isinstance(data := task.get("data"), dict):
        data = {k: v for k, v in task.items() if k not in _TASK_KEYS}
    try:
        answers = [_answer(one, line, source) for one in _annotations(task, source)]
    except (AttributeError, KeyError, TypeError):
        raise BadRow("its annotations cannot be read", "Export it again") from None
    answer = _agreed([a for a in answers if a is not None], line, source)
    return {"id": task.get("id"), **data, ANSWER: answer}


_TASK_KEYS = ("annotations", "completions", "predictions", "drafts")


def _annotations(task: Fields, source: Source) -> list[Fields]:
    every = task.get("annotations") or task.get("completions") or []
    kept = [a for a in every if not (a.get("was_cancelled") or a.get("skipped"))]
    source.count("Cancelled annotations left out", times=len(every) - len(kept))
    source.count("Predictions left out", times=len(task.get("predictions") or ()))
    return [one for one in kept if one.get("ground_truth")] or kept


def _answer(annotation: Fields, line: int, source: Source) -> list[Any] | None:
    """The labels or spans of one question: the one asked for, else the first met."""
    choices = source.choices
    answer: list[Any] = []
    for result in annotation["result"]:
        value = result.get("value", {})
        if source.task == "spans":
            found: Any = "labels" in value and "start" in value and parse_spans([value])
        else:
            paths = [path[-1] for path in value.get("taxonomy", ()) if path]
            whole = "start" not in value
            found = whole and parse_labels(value.get("choices", paths), ())
        name = str(result.get("from_name", ""))
        if found and name not in choices.answer_columns:
            choices.answer_columns.append(name)
            choices.label_column = (
                source.options.label_column or choices.answer_columns[0]
            )
            source.notes.say(f"Took the answers to {quoted(choices.label_column)}.")
        if found and name == choices.label_column:
            answer += found
        else:
            source.count("Relations and answers to other questions left out", line)
    # If nobody has answered such a question yet, it may never have been asked.
    was_asked = choices.label_column in choices.answer_columns
    return (
        list(dict.fromkeys(answer)) if was_asked or not annotation["result"] else None
    )


def _flat_items(
    rows: Iterable[FieldRow], sample: list[Fields], source: Source
) -> Iterator[FieldRow]:
    """A row per annotation: those of one item follow each other."""
    columns = [*{key: None for row in sample for key in row if key not in BOOKKEEPING}]
    labels, spans = answer_columns(columns, sample)
    for row in sample:
        chosen = [key for key in row if isinstance(unpack(row[key]), dict)]
        labels = labels or next((k for k in chosen if "choices" in unpack(row[k])), "")
    column = spans if source.task == "spans" else labels
    if source.options.label_column is not None:
        column = asked_for(source.options.label_column, columns, source)
    source.choices.answer_columns, source.choices.label_column = columns, column
    if column:
        source.notes.say(f"Took the answers to {quoted(column)}.")
    dropped = BOOKKEEPING | {column, labels, spans}
    for _, group in groupby(rows, key=_task_id):
        first, *others = group
        if isinstance(first, FormatError):
            yield first
            continue
        line, fields = first
        annotations = [fields, *(row[1] for row in others if isinstance(row, tuple))]
        try:
            answers = [
                _parse(one.get(column), source)
                for one in annotations
                if column and one.get("annotation_id")
            ]
        except BadRow as fault:
            yield source.error(line, *fault.args)
            continue
        data = {key: value for key, value in fields.items() if key not in dropped}
        yield line, {**data, ANSWER: _agreed(answers, line, source)}


def _task_id(row: FieldRow) -> object:
    return object() if isinstance(row, FormatError) else row[1].get("id") or object()


def _parse(cell: Any, source: Source) -> list[Any]:
    return (
        parse_spans(cell) if source.task == "spans" else parse_labels(cell, ())
    ) or []


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    control = "Labels" if export.task == "spans" else "Choices"
    export.tally.say(
        f"In Label Studio, name the Text tag “text” and the {control} tag “label”."
    )
    yield b"["
    for index, record in enumerate(whole_answers(records, export)):
        data = {**record.meta, **record.extra, "id": record.id, "text": record.text}
        task: dict[str, Any] = {"data": data, "annotations": []}
        if record.labels is not None or record.spans is not None:
            kind = "predictions" if data.get("source") == "model" else "annotations"
            task[kind] = [{"result": _results(record)}]
        yield (b",\n" if index else b"\n") + dump(task)
    yield b"\n]\n"


def _results(record: Record) -> list[Fields]:
    tags = {"from_name": "label", "to_name": "text"}
    if record.labels:
        return [{**tags, "type": "choices", "value": {"choices": record.labels}}]
    return [
        {
            **tags,
            "id": f"s{a}",
            "type": "labels",
            "value": {"start": a, "end": b, "text": record.text[a:b], "labels": [name]},
        }
        for a, b, name in record.spans or ()
    ]
