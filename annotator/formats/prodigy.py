"""Prodigy's JSON Lines, from its manual and its yes-or-no recipes."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from annotator.formats.cells import parse_labels, parse_spans
from annotator.formats.columns import Fields
from annotator.formats.fields import ANSWER, FieldRow, answered_records, converted
from annotator.formats.records import Row
from annotator.formats.source import Source

ITS_OWN = ("answer", "spans", "label", "accept", "options", "tokens", "config")


def recognises(row: Fields) -> bool:
    is_judged = row.get("answer") in ("accept", "reject", "ignore")
    has_lists = isinstance(row.get("spans", row.get("accept")), list)
    return "_task_hash" in row or (is_judged and has_lists)


def read(rows: Iterable[FieldRow], source: Source) -> Iterator[Row]:
    items = converted(rows, partial(_item, source=source), source)
    return answered_records(items, source)


def _item(line: int, task: Fields, *, source: Source) -> Fields:
    if isinstance(relations := task.pop("relations", None), list):
        source.count("Relations left out", line, len(relations))
    data = {k: v for k, v in task.items() if k not in ITS_OWN and k[:1] != "_"}
    return {**data, ANSWER: _answer(task, line, source)}


def _answer(task: Fields, line: int, source: Source) -> list[Any] | None:
    if task.get("answer") != "accept":
        source.count("Rejected, ignored and unanswered tasks left unlabelled", line)
        return None
    is_about_labels = "accept" in task or "label" in task
    if source.task != "spans":
        if not is_about_labels:
            source.count("Tasks about spans, which this project does not mark")
        return parse_labels(task.get("accept", task.get("label")), ())
    spans = task.get("spans") or []
    if isinstance(spans, list) and all(isinstance(span, dict) for span in spans):
        spans = [span for span in spans if span.get("answer", "accept") == "accept"]
        if task.get("_view_id") == "ner" or any("answer" in span for span in spans):
            source.count("Yes-or-no answers, whose texts may hold further spans", line)
    if is_about_labels and "spans" not in task:
        source.count("Tasks about whole items, which this project does not label")
        return None
    return parse_spans(spans)
