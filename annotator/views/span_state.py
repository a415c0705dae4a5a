"""What the span editor's scripts are given."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.models import Answer, AnswerMark, Passage, Project, User
from annotator.services.answers import OWN
from annotator.services.chains import Links, links_of
from annotator.services.prepared import Prepared, Slot
from modeling.types import Mark, Prediction
from modeling.words import grapheme_end, grapheme_start

CONTEXT_CHARACTERS = 240


def text_state(project: Project, text: str, start: int, end: int) -> dict[str, Any]:
    return {
        "text": text[start:end],
        "textStart": start,
        "textEnd": end,
        "overlaps": project.allows_overlap,
        "links": project.links_mentions,
    }


def passage_state(
    user: User,
    passage: Passage,
    *,
    answer_id: int | None,
    rows: list[list[Any]] | None,
    suggested: Sequence[Mark],
) -> dict[str, Any]:
    """`rows` are the marks of the answer that stands, or None if there is none."""
    return {
        "id": passage.pk,
        "start": passage.start,
        "end": passage.end,
        "answer": answer_id,
        "marks": rows,
        "suggested": suggested,
        # The draw tells apart two installations that a browser saw at one address.
        "draft": f"{user.pk}:{passage.pk}:{passage.draw}",
    }


def as_rows(marks: Iterable[Mark], links: Links) -> list[list[Any]]:
    """The rows that `forms.answers` reads."""
    return [
        [*mark, chain]
        if (chain := links.get((mark.start or 0, mark.end or 0)))
        else [*mark]
        for mark in marks
    ]


def card_state(
    user: User, passage: Passage, shown: Prediction | None, earlier: Answer | None
) -> dict[str, Any]:
    """One passage, with the text and the user's own spans on either side of it."""
    text = passage.item.text
    suggested = shown.marks if shown else ()
    rows = None
    if earlier and not earlier.skipped:
        links = links_of(Answer.objects.filter(pk=earlier.pk)).get(earlier.pk, {})
        rows = as_rows(earlier.as_marks(), links)
    stands = (
        earlier if rows is not None and earlier and not earlier.superseded_at else None
    )
    ends = [mark.end or 0 for mark in suggested] + [row[2] for row in rows or ()]
    start, end = _context(text, passage.start, max([passage.end, *ends]))
    is_whole = (passage.start, passage.end) == (0, len(text))
    return text_state(passage.project, text, start, end) | {
        "isWhole": is_whole,
        "around": [] if is_whole else _marks_around(user, passage, start, end),
        "undone": None if stands else rows,
        "passage": passage_state(
            user,
            passage,
            answer_id=stands.pk if stands else None,
            rows=rows if stands else None,
            suggested=suggested,
        ),
    }


def _context(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a range, to white space where there is some near."""
    first = max(0, start - CONTEXT_CHARACTERS)
    last = min(len(text), end + CONTEXT_CHARACTERS)
    if first and (space := text.find(" ", first, start)) >= 0:
        first = space + 1
    if last < len(text) and (space := text.rfind(" ", end, last)) >= 0:
        last = space
    return min(start, grapheme_start(text, first)), grapheme_end(text, last)


def _marks_around(user: User, passage: Passage, start: int, end: int) -> list[Mark]:
    marks = _own_marks(user.pk, passage.item_id, start, end)
    return [
        Mark(label, max(start, first), min(end, last))
        for label, first, last in marks
        if not passage.start <= first < passage.end
    ]


@Prepared
def _own_marks(user: Slot, item: Slot, start: Slot, end: Slot) -> QuerySet[Any, Any]:
    return AnswerMark.objects.filter(
        start__lt=end,
        end__gt=start,
        answer__passage__item=item,
        answer__passage__start__lt=end,
        answer__author=user,
        answer__source__in=OWN,
        answer__superseded_at=None,
    ).values_list("label", "start", "end")
