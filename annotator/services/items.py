"""Turning records into rows: items, their passages, and the labels they came with."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from django.db import transaction

from annotator.formats.json_rows import dump
from annotator.formats.records import Record
from annotator.models import Answer, AnswerMark, Import, Item, Passage, Source
from annotator.services import reserve
from annotator.services.insertion import insert_rows, reserve_ids
from annotator.services.labels import add_labels
from modeling.passages import cut_passages

NamedMark = tuple[str, int | None, int | None]
"""A label's name and, for a span, its start and end."""


class Draft(NamedTuple):
    """A record, with all the work done that needs no database and so no lock."""

    record: Record
    draw: int
    passages: list[tuple[int, int, int, list[NamedMark] | None]]  # start, end, draw


def draft_of(record: Record, draw: int, *, salt: str, in_passages: bool) -> Draft:
    if not in_passages:
        [marks] = marks_in(record, [(0, len(record.text))])
        whole = 0, len(record.text), reserve.draw_for_passage(salt, draw, 0), marks
        return Draft(record, draw, [whole])
    # Cut at sentence ends, and where reading stopped.
    cuts = [*cut_passages(record.text), *(record.read or ())]
    ranges = list(pairwise(sorted({edge for pair in cuts for edge in pair})))
    passages = [
        (start, end, reserve.draw_for_passage(salt, draw, start), marks)
        for (start, end), marks in zip(ranges, marks_in(record, ranges), strict=True)
    ]
    return Draft(record, draw, passages)


def marks_in(
    record: Record, ranges: Sequence[tuple[int, int]]
) -> list[list[NamedMark] | None]:
    """What the record says of each of its passages; None for one that is unread."""
    if record.labels is not None:
        return [[(name, None, None) for name in record.labels]]
    if record.spans is None:
        return [None] * len(ranges)
    read = [(0, len(record.text))] if record.read is None else record.read
    marks: list[list[NamedMark] | None] = [
        [] if any(first <= start and end <= last for first, last in read) else None
        for start, end in ranges
    ]
    starts = [start for start, _ in ranges]
    for start, end, name in record.spans:
        if (found := marks[bisect_right(starts, start) - 1]) is not None:
            found.append((name, start, end))
    return marks


@transaction.atomic
def store_drafts(origin: Import, drafts: Sequence[Draft]) -> None:
    """Write one chunk of an import. Its rows stay hidden until that is published."""
    pieces = [piece for draft in drafts for piece in draft.passages]
    item_ids = reserve_ids(Item, len(drafts))
    passage_ids = iter(reserve_ids(Passage, len(pieces)))
    answer_ids = iter(reserve_ids(Answer, sum(p[3] is not None for p in pieces)))
    items, passages, answers = [], [], []
    for item, (record, item_draw, own) in zip(item_ids, drafts, strict=True):
        meta = dump(record.meta).decode() if record.meta else "{}"
        items.append((item, record.id or "", record.text, meta, item_draw))
        side = int(reserve.side_of(item_draw))
        for start, end, draw, marks in own:
            passage, final = next(passage_ids), None
            if marks is not None:  # A new passage has this one answer, so it is final.
                final = next(answer_ids)
                answers.append((final, passage, marks))
            passages.append(
                (passage, item, start, end, side, draw, final, int(not final))
            )
    same = {"project": origin.project_id, "origin": origin.pk}
    insert_rows(Item, ["id", "external_id", "text", "meta", "draw"], items, **same)
    names = ["id", "item", "start", "end", "side", "draw", "final", "missing"]
    insert_rows(Passage, names, passages, **same)
    store_answers(origin, answers)
    origin.item_count += len(items)
    origin.passage_count += len(passages)


def store_answers(
    origin: Import, answers: Sequence[tuple[int, int, list[NamedMark]]], **same: Any
) -> None:
    """Each answer is its reserved id, its passage's id and its marks."""
    names = list(dict.fromkeys(mark[0] for _, _, marks in answers for mark in marks))
    labels = add_labels(origin.project, names, origin=origin)
    ids = {name: label.pk for name, label in zip(names, labels, strict=True)}
    insert_rows(
        Answer,
        ["id", "passage"],
        (answer[:2] for answer in answers),
        project=origin.project_id,
        source=Source.IMPORT,
        created_at=origin.created_at,  # By this, an undo knows the import's answers.
        **same,
    )
    # "Late" and "late" are one label, and so one mark.
    rows = dict.fromkeys(
        (answer, ids[name], start, end)
        for answer, _, marks in answers
        for name, start, end in marks
    )
    insert_rows(AnswerMark, ["answer", "label", "start", "end"], rows)
