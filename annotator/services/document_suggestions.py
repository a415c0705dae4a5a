"""What is proposed to someone who has a whole document open. It stores nothing."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from annotator.models import Item, Lease, Side, User
from annotator.services.chains import Range
from annotator.services.documents import Part
from annotator.services.errors import Refused
from annotator.services.jobs import ask_worker
from annotator.services.span_suggestions import suggest_spans
from annotator.services.versions import find_version
from modeling.matching import PhraseMatcher
from modeling.types import Mark

PASSAGES_PREDICTED_AT_ONCE = 100
LONGEST_REPEAT = 500


def add_suggestions(user: User, item: Item, parts: Sequence[Part]) -> None:
    """Suggest with no wait: the model speaks only for the passages in its queue."""
    unread = _open_to_suggestions(parts)
    ids = {part.passage.pk for part in unread}
    queued = Lease.objects.filter(passage__item=item)
    predicted = [
        mark
        for passage, prediction in queued.values_list("passage", "prediction")
        if prediction and passage in ids
        for mark in prediction["marks"]
    ]
    _suggest(user, item, unread, predicted)


def ask_model(user: User, item: Item, parts: Sequence[Part], start: int) -> list[Part]:
    """Have the model read on from an offset. Returns the parts that it was given."""
    find_version(item.project)
    # A model that has learnt one person's answer would give it away to the next.
    unread = [
        part
        for part in _open_to_suggestions(parts)
        if part.passage.end > start and part.passage.missing == part.passage.wanted
    ][:PASSAGES_PREDICTED_AT_ONCE]
    if unread:
        ids = [part.passage.pk for part in unread]
        _suggest(user, item, unread, ask_worker(item.project, "spans", ids=ids))
    return unread


def _open_to_suggestions(parts: Sequence[Part]) -> list[Part]:
    """A known answer that someone was offered looks like any other passage."""
    return [
        part
        for part in parts
        if not (part.answer_id or part.is_closed)
        and part.passage.side == Side.POOL
        and (part.passage.missing or part.is_offered)
    ]


def _suggest(
    user: User, item: Item, parts: list[Part], predicted: Iterable[Sequence[int]]
) -> None:
    if not parts:
        return
    starts = [part.passage.start for part in parts]
    for mark in suggest_spans(
        item.project,
        user.pk,
        item.text,
        [(part.passage.start, part.passage.end) for part in parts],
        predicted=[Mark(*mark) for mark in predicted],
        apart_from={part.passage.pk for part in parts},
    ):
        parts[bisect_right(starts, mark.start or 0) - 1].suggested.append(mark)


def find_repeats(item: Item, start: int, end: int) -> list[Range]:
    """Where the phrase at this place stands in the document, in any inflected form."""
    if not start < end <= min(len(item.text), start + LONGEST_REPEAT):
        raise Refused(f"Give a range of the text, of 1 to {LONGEST_REPEAT} characters.")
    found = PhraseMatcher({item.text[start:end]: 0}).find(item.text)
    return [(mark.start or 0, mark.end or 0) for mark in found]
