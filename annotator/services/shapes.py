"""What an answer may hold in each kind of project."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from django.db.models import Q, QuerySet

from annotator.models import Label, Passage
from annotator.services.errors import Refused
from annotator.services.prepared import Prepared, Slot
from modeling.types import Mark, Task


def checked_marks(passage: Passage, marks: Iterable[Mark]) -> list[Mark]:
    """Return the marks in order and without repeats, or refuse them."""
    unique = list(set(marks))
    used = list({mark.label for mark in unique})
    if used and len(_labels_among(passage.project_id, used)) < len(used):
        raise Refused("That label is not in this project. Reload and choose again.")
    _CHECKS[passage.project.task](passage, unique)
    return sorted(unique)


@Prepared
def _labels_among(project: Slot, ids: Slot) -> QuerySet[Label, int]:
    labels = Label.objects.filter(project=project, pk__in=ids).order_by()
    return labels.values_list("pk", flat=True)


def _check_labels(passage: Passage, marks: list[Mark]) -> None:
    if any(mark.start is not None or mark.end is not None for mark in marks):
        raise Refused("This project labels whole items. Send labels, not spans.")


def _check_one_label(passage: Passage, marks: list[Mark]) -> None:
    _check_labels(passage, marks)
    if len(marks) > 1:
        raise Refused("This project takes one label per item. Choose one.")


def _check_spans(passage: Passage, marks: list[Mark]) -> None:
    ranges = []
    for _, start, end in marks:
        if start is None or end is None:
            raise Refused("This project labels spans. Give each a start and an end.")
        # A span belongs to the passage in which it starts, and may run on past it.
        if not (passage.start <= start < passage.end and start < end):
            raise Refused(
                f"The span {start}-{end} is empty, or starts outside this passage "
                f"({passage.start}-{passage.end})."
            )
        if end > passage.end and end > len(passage.item.text):
            raise Refused(f"The span {start}-{end} runs past the end of the text.")
        ranges.append((start, end))
    if passage.project.allows_overlap:
        return
    for (start, end), (next_start, next_end) in pairwise(sorted(ranges)):
        if next_start < end:
            raise Refused(
                f"The spans {start}-{end} and {next_start}-{next_end} overlap. "
                "Remove one, or allow overlapping spans in the project's settings."
            )
    if ranges and passage.end - passage.start < len(passage.item.text):
        _check_edges(passage, ranges)


def _check_edges(passage: Passage, ranges: list[tuple[int, int]]) -> None:
    """Another passage's final span may run into this one, or these into that."""
    first, last = min(ranges)[0], max(ranges)[1]
    theirs = _final_spans_nearby(passage, passage.item_id, first, last)
    for other_start, other_end in theirs:
        for start, end in ranges:
            if start < (other_end or 0) and (other_start or 0) < end:
                raise Refused(
                    f"“{passage.item.text[start:end][:60]}” overlaps a span of a "
                    "neighbouring passage. Shorten or remove one of the two."
                )


@Prepared
def _final_spans_nearby(
    passage: Slot, item: Slot, first: Slot, last: Slot
) -> QuerySet[Passage, tuple[int | None, int | None]]:
    return Passage.objects.filter(
        ~Q(pk=passage),
        item=item,
        final__marks__start__lt=last,
        final__marks__end__gt=first,
    ).values_list("final__marks__start", "final__marks__end")


_CHECKS: dict[Task, Callable[[Passage, list[Mark]], None]] = {
    "classify": _check_one_label,
    "multilabel": _check_labels,
    "spans": _check_spans,
}
