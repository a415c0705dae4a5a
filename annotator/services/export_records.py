"""A project's items and answers, as records for a writer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.formats.export import batched
from annotator.formats.records import Record, Span
from annotator.models import Answer, Item, Passage, Project, Side, Source
from annotator.services.chains import as_chains, final_links
from annotator.services.export_options import ExportOptions, chosen_labels
from annotator.services.finals import counting_answers
from annotator.services.labels import label_names

ROWS_AT_ONCE = 2000
SPLITS = ("train", "dev", "test")

MarkRow = Sequence[Any]
"""An item's id; a passage's start and end; a source; a mark's label, start and end."""


class Entry(NamedTuple):
    item: int
    record: Record
    guesses: Sequence[tuple[Span, float]] = ()  # The model's, in unread text.


def selected_items(project: Project, options: ExportOptions) -> QuerySet[Item]:
    items = Item.objects.published().filter(project=project)
    passages = Passage.objects.filter(item=OuterRef("pk"))
    if options.origin:
        items = items.filter(origin=options.origin)
    if options.contains:
        # On SQLite, `icontains` knows the case of ASCII only.
        items = items.filter(text__iregex=re.escape(options.contains))
    if options.labels and not options.has_model_labels:
        ids = chosen_labels(project, options.labels)
        items = items.filter(Exists(passages.filter(final__marks__label__in=ids)))
    if options.everything or options.predictions:
        return items
    if options.each_answer:
        return items.filter(
            Exists(counting_answers().filter(passage__item=OuterRef("pk")))
        )
    wanted = Q(Exists(passages.filter(final__isnull=False)))
    if options.model_labels:
        wanted |= Q(Exists(model_answers().filter(passage__item=OuterRef("pk"))))
    return items.filter(wanted)


def in_split(items: QuerySet[Item], part: str) -> QuerySet[Item]:
    """Duplicates share their draw, and a draw never changes, so neither does a side."""
    reserved = Exists(
        Passage.objects.filter(item=OuterRef("pk")).exclude(side=Side.POOL)
    )
    if part == "test":
        return items.filter(reserved)
    others = items.exclude(reserved).alias(ninth=F("draw") % 9)
    return others.filter(ninth=0) if part == "dev" else others.exclude(ninth=0)


def meta_keys(items: QuerySet[Item]) -> list[str]:
    metas = (
        items.order_by("pk").annotate(json=Cast("meta", TextField())).exclude(json="{}")
    )
    keys: dict[str, Any] = {}
    for meta in metas.values_list("json", flat=True).iterator(ROWS_AT_ONCE):
        keys.update(orjson.loads(meta))
    return list(keys)


def final_entries(
    project: Project, items: QuerySet[Item], *, with_source: bool = False
) -> Iterator[Entry]:
    names, is_spans = label_names(project), project.task == "spans"
    marks = _grouped(
        items.filter(passages__final__isnull=False)
        .order_by("pk")
        .values_list(
            *("pk", "passages__start", "passages__end", "passages__final__source"),
            *(f"passages__final__marks__{name}" for name in ("label", "start", "end")),
        )
    )
    links = final_links(items) if project.links_mentions else {}
    due, rows = next(marks, (None, []))
    for pk, record in _blank_records(items):
        if pk == due:
            _fill(record, rows, names, is_spans=is_spans)
            if pk in links:
                record.chains = as_chains(
                    links[pk], {s[:2] for s in record.spans or ()}
                )
            # With no source, an empty list reads as unanswered in a one-label project.
            if with_source or (record.labels == [] and project.task == "classify"):
                record.extra["source"] = rows[0][3]
            due, rows = next(marks, (None, []))
        yield Entry(pk, record)


def answer_entries(project: Project, items: QuerySet[Item]) -> Iterator[Entry]:
    """A record for each person who answered an item, and a blank one if nobody did."""
    names, is_spans = label_names(project), project.task == "spans"
    for chunk in batched(_blank_records(items), ROWS_AT_ONCE):
        answers = counting_answers().filter(passage__item__in=[pk for pk, _ in chunk])
        given: dict[int, dict[object, list[MarkRow]]] = defaultdict(dict)
        # By id alone, SQLite would walk all the answers for each chunk.
        for row in answers.order_by("passage__item", "pk").values_list(
            *("passage__item", "passage__start", "passage__end", "source"),
            *("marks__label", "marks__start", "marks__end"),
            *("author__username", "created_at"),
        ):
            given[row[0]].setdefault((row[7], row[3]), []).append(row)
        for pk, blank in chunk:
            for rows in given[pk].values():
                record = Record(blank.text, blank.id, meta=blank.meta)
                _fill(record, rows, names, is_spans=is_spans)
                *_, source, _, _, _, author, time = rows[-1]
                answered_at = time.isoformat(timespec="seconds")
                record.extra = {
                    "annotator": author,
                    "source": source,
                    "answered_at": answered_at,
                }
                yield Entry(pk, record)
            if not given[pk]:
                yield Entry(pk, blank)


def model_answers() -> QuerySet[Answer]:
    return Answer.objects.current().filter(source=Source.MODEL)


def _blank_records(items: QuerySet[Item]) -> Iterator[tuple[int, Record]]:
    # Django would decode each row's JSON itself, which doubles an export's time.
    rows = items.order_by("pk").values_list(
        "pk", "external_id", "text", Cast("meta", TextField())
    )
    for pk, external_id, text, meta in rows.iterator(ROWS_AT_ONCE):
        yield pk, Record(text, external_id or str(pk), meta=orjson.loads(meta))


def _grouped(rows: QuerySet[Any, Any]) -> Iterator[tuple[int | None, list[MarkRow]]]:
    for pk, group in groupby(rows.iterator(ROWS_AT_ONCE), itemgetter(0)):
        yield pk, list(group)


def _fill(
    record: Record, rows: list[MarkRow], names: dict[int, str], *, is_spans: bool
) -> None:
    if not is_spans:
        record.labels = [names[row[4]] for row in rows if row[4]]
        return
    record.spans = sorted(Span(row[5], row[6], names[row[4]]) for row in rows if row[4])
    set_read(record, {(row[1], row[2]) for row in rows})


def set_read(record: Record, ranges: Iterable[tuple[int, int]]) -> None:
    read: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        touches = read and read[-1][1] == start
        read.append((read.pop()[0] if touches else start, end))
    record.read = None if read == [(0, len(record.text))] else read
