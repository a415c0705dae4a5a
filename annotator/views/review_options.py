"""A case's options as a reviewer sees them: side by side, with what differs lit."""

import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from annotator.models import Answer, Label, Passage
from annotator.services.chains import links_of
from annotator.services.review_queue import Case
from annotator.views.span_state import as_rows
from modeling.types import Mark

KEYS = "123456789"


class Tag(NamedTuple):
    label: Label
    is_contested: bool


class Piece(NamedTuple):
    """A stretch of text that lies under the same spans throughout."""

    text: str
    under: Tag | None
    ending: list[Tag]


def shown_options(case: Case) -> list[dict[str, Any]]:
    passage = case.passage
    everyone = [set(option.marks) for option in case.options]
    agreed = set.intersection(*everyone) if everyone else set()
    used = {mark.label for marks in everyone for mark in marks}
    labels = Label.objects.filter(pk__in=used).in_bulk()
    links = links_of(Answer.objects.filter(passage=passage))
    shown = []
    for number, option in enumerate(case.options):
        tags = {m: Tag(labels[m.label], m not in agreed) for m in option.marks}
        newest = option.answers[-1].pk if option.answers else 0
        shown.append(
            {
                "option": option,
                "key": KEYS[number : number + 1],
                "tags": list(tags.values()),
                "pieces": _pieces(passage, tags),
                "rows": json.dumps(as_rows(option.marks, links.get(newest, {}))),
                "start_from": newest,
            }
        )
    return shown


def _pieces(passage: Passage, tags: Mapping[Mark, Tag]) -> Sequence[Piece]:
    if passage.project.task != "spans":
        return []
    spans = [(mark.start or 0, mark.end or 0, tag) for mark, tag in tags.items()]
    spans.sort(key=lambda span: not span[2].is_contested)
    edges = {passage.start, passage.end, *(edge for s in spans for edge in s[:2])}
    return [
        Piece(
            passage.item.text[left:right],
            next((tag for start, end, tag in spans if start <= left < end), None),
            [tag for _, end, tag in spans if end == right],
        )
        for left, right in pairwise(sorted(edges))
    ]
