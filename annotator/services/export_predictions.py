"""What the model says of the text that nobody has read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from annotator.formats.export import batched
from annotator.formats.records import Record, Span
from annotator.models import Passage, Project
from annotator.services.export_records import Entry, model_answers, set_read
from annotator.services.labels import offered_names
from annotator.services.suggestions import among
from modeling import types
from modeling.types import Mark, Prediction

PREDICTED_AT_ONCE = 250

Passages = dict[int, types.Passage]
Predict = Callable[[Passages], dict[int, Prediction]]
"""Predicts passages, by their ids. It may leave some out."""


def stored_predictions(passages: Passages) -> dict[int, Prediction]:
    """The labels that the model was asked to give, as they were saved."""
    return {
        answer.passage_id: Prediction(tuple(answer.as_marks()), ())
        for ids in batched(passages, 5000)
        for answer in model_answers().filter(passage__in=ids).prefetch_related("marks")
    }


def with_predictions(
    project: Project, entries: Iterable[Entry], predict: Predict, *, fill: bool
) -> Iterator[Entry]:
    """Add the model's guesses. With `fill`, its answer also goes into the record."""
    names = offered_names(project)
    for chunk in batched(entries, PREDICTED_AT_ONCE):
        unread = _unread_passages(chunk)
        asked = {pk: passage for own in unread for pk, passage in own.items()}
        answers = predict(asked) if asked else {}
        for entry, own in zip(chunk, unread, strict=True):
            found = {
                own[pk][1:]: prediction
                for pk in own
                if pk in answers and (prediction := among(names, answers[pk]))
            }
            if fill and found:
                _fill(entry.record, found, names, is_spans=project.task == "spans")
            guesses = [
                (Span(mark.start, mark.end, names[mark.label]), chance)
                for prediction in found.values()
                for mark, chance in prediction.guesses
                if mark.start is not None and mark.end is not None
            ]
            yield entry._replace(guesses=[*entry.guesses, *guesses])


def _unread_passages(entries: list[Entry]) -> list[Passages]:
    def is_open(record: Record) -> bool:
        return record.labels is None and (record.spans is None or bool(record.read))

    passages = Passage.objects.filter(
        item__in=[e.item for e in entries if is_open(e.record)]
    )
    ranges = defaultdict(list)
    for item, *passage in passages.values_list("item", "pk", "start", "end"):
        ranges[item].append(passage)
    return [
        {
            pk: types.Passage(record.text, start, end)
            for pk, start, end in (ranges[item] if is_open(record) else ())
            if not any(first <= start < last for first, last in record.read or ())
        }
        for item, record, _ in entries
    ]


def _fill(
    record: Record,
    predictions: dict[tuple[int, int], Prediction],
    names: dict[int, str],
    *,
    is_spans: bool,
) -> None:
    marks = [mark for prediction in predictions.values() for mark in prediction.marks]
    chances = {mark: chance for p in predictions.values() for mark, chance in p.guesses}
    if is_spans:
        known = record.spans or []
        spans = [
            Span(mark.start or 0, mark.end or 0, names[mark.label]) for mark in marks
        ]
        # A person's span may run on into the next passage.
        free = [
            s for s in spans if all(s.end <= k.start or k.end <= s.start for k in known)
        ]
        record.spans = sorted(known + free)
        set_read(record, [*(record.read or ()), *predictions])
    else:
        record.labels = [names[mark.label] for mark in marks]
    record.extra |= {"source": "model", "confidence": _confidence(marks, chances)}


def _confidence(marks: list[Mark], chances: dict[Mark, float]) -> float | None:
    """That of its least sure mark; with no marks, that its best guess is wrong."""
    if not chances or not chances.keys() >= set(marks):
        return None
    of_none = 1 - max(chances.values())
    return round(float(min((chances[mark] for mark in marks), default=of_none)), 4)
