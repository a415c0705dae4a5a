"""What the span editor's scripts are given."""

from typing import Any

from annotator.models import Answer, AnswerMark, Passage, User
from annotator.services.answers import answers_by
from modeling.types import Mark, Prediction
from modeling.words import grapheme_end, grapheme_start

CONTEXT_CHARACTERS = 240


def card_state(
    user: User, passage: Passage, shown: Prediction | None, earlier: Answer | None
) -> dict[str, Any]:
    """One passage, with the text and the user's own spans on either side of it."""
    text = passage.item.text
    suggested = shown.marks if shown else ()
    marks = earlier.as_marks() if earlier and not earlier.skipped else None
    last_end = max([passage.end, *(m.end or 0 for m in [*suggested, *(marks or ())])])
    start, end = _context(text, passage.start, last_end)
    is_whole = (passage.start, passage.end) == (0, len(text))
    return {
        "text": text[start:end],
        "textStart": start,
        "textEnd": end,
        "isWhole": is_whole,
        "around": [] if is_whole else _marks_around(user, passage, start, end),
        "passage": {
            "id": passage.pk,
            "start": passage.start,
            "end": passage.end,
            "answer": earlier and earlier.pk,
            "marks": marks,
            "suggested": suggested,
            # The draw tells apart two installations that a browser saw at one address.
            "draft": f"{user.pk}:{passage.pk}:{passage.draw}",
        },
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
    near = Passage.objects.filter(item=passage.item_id, start__lt=end, end__gt=start)
    mine = answers_by(user, passage.project).filter(
        passage__in=near.exclude(pk=passage.pk)
    )
    marks = AnswerMark.objects.filter(answer__in=mine, start__lt=end, end__gt=start)
    return [
        Mark(label, max(start, first or 0), min(end, last or 0))
        for label, first, last in marks.values_list("label", "start", "end")
    ]
