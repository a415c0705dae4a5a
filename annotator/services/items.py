"""Turning records into rows: items, their passages, and the labels they came with."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from django.db import transaction
from django.db.models import OuterRef, Subquery

from annotator.formats.records import Record
from annotator.models import Answer, AnswerMark, Import, Item, Passage, Source
from annotator.services import reserve
from annotator.services.labels import add_labels
from modeling.passages import cut_passages
from modeling.types import Mark

Piece = tuple[int, int, list[Mark] | None]
"""A passage's start, end and imported marks; None if it came unanswered."""


@transaction.atomic
def store_records(origin: Import, records: Sequence[Record]) -> None:
    """Write one chunk of an import. Its rows stay hidden until that is published."""
    project = origin.project
    names = list(dict.fromkeys(name for r in records for name in _label_names(r)))
    labels = add_labels(project, names, origin=origin)
    ids = {name: label.pk for name, label in zip(names, labels, strict=True)}
    items = Item.objects.bulk_create(
        Item(
            project=project,
            origin=origin,
            external_id=record.id or "",
            text=record.text,
            meta=record.meta,
            draw=reserve.draw_for_text(project.salt, record.text),
        )
        for record in records
    )
    cut = _span_pieces if project.task == "spans" else _whole_piece
    passages, answered = [], []
    for item, record in zip(items, records, strict=True):
        for start, end, marks in cut(record, ids):
            passage = Passage(
                project=project,
                origin=origin,
                item=item,
                start=start,
                end=end,
                side=reserve.side_of(item.draw),
                draw=reserve.draw_for_passage(project.salt, item.draw, start),
                missing=int(marks is None),
            )
            passages.append(passage)
            if marks is not None:
                answered.append((passage, marks))
    Passage.objects.bulk_create(passages)
    _store_answers(origin, answered)
    origin.item_count += len(items)
    origin.passage_count += len(passages)


def _store_answers(origin: Import, answered: list[tuple[Passage, list[Mark]]]) -> None:
    answers = Answer.objects.bulk_create(
        Answer(project=origin.project, passage=passage, source=Source.IMPORT)
        for passage, _ in answered
    )
    AnswerMark.objects.bulk_create(
        AnswerMark(answer=answer, label_id=label, start=start, end=end)
        for answer, (_, marks) in zip(answers, answered, strict=True)
        for label, start, end in set(marks)
    )
    # A new passage has this one answer, so it is final.
    only_answer = Answer.objects.filter(passage=OuterRef("pk")).values("pk")
    Passage.objects.filter(pk__in=[passage.pk for passage, _ in answered]).update(
        final=Subquery(only_answer)
    )


def _label_names(record: Record) -> list[str]:
    return [*(record.labels or []), *(span.label for span in record.spans or [])]


def _whole_piece(record: Record, ids: dict[str, int]) -> list[Piece]:
    marks = None if record.labels is None else [Mark(ids[n]) for n in record.labels]
    return [(0, len(record.text), marks)]


def _span_pieces(record: Record, ids: dict[str, int]) -> list[Piece]:
    """Cut at sentence ends and where reading stopped. Unread text gets no answer."""
    length = len(record.text)
    read = [] if record.spans is None else record.read or [(0, length)]
    edges = {edge for bounds in [*cut_passages(record.text), *read] for edge in bounds}
    ranges = list(pairwise(sorted(edges)))
    starts = [start for start, _ in ranges]
    marks: dict[int, list[Mark]] = {
        index: []
        for start, end in read
        for index in range(
            bisect_right(starts, start) - 1, bisect_right(starts, end - 1)
        )
    }
    for start, end, label in record.spans or []:
        index = bisect_right(starts, start) - 1
        marks.setdefault(index, []).append(Mark(ids[label], start, end))
    return [(start, end, marks.get(i)) for i, (start, end) in enumerate(ranges)]
