"""Replace places in a record's text, and move its offsets to match."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from annotator.anonymising.places import Place
from annotator.formats.records import Record, Span

StandIn = Callable[[Place], str]


def replace_places(
    record: Record, places: Sequence[Place], stand_in: StandIn
) -> Record:
    """`places` are sorted and do not overlap. A span that cuts one grows to hold it."""
    parts: list[str] = []
    moved: list[tuple[int, int]] = []  # Where each place is in the new text.
    at = length = 0
    for place in places:
        parts += [record.text[at : place.start], stand_in(place)]
        start = length + place.start - at
        at, length = place.end, start + len(parts[-1])
        moved.append((start, length))
    starts = [place.start for place in places]

    def move(offset: int, *, is_end: bool) -> int:
        index = (bisect_left if is_end else bisect_right)(starts, offset) - 1
        if index < 0:
            return offset
        if offset < places[index].end:
            return moved[index][is_end]
        return moved[index][1] + offset - places[index].end

    def move_range(start: int, end: int) -> tuple[int, int]:
        return move(start, is_end=False), move(end, is_end=True)

    spans: list[Span] = []
    now_at: dict[tuple[int, int], tuple[int, int]] = {}
    last_end = 0
    for old_start, old_end, label in record.spans or ():
        start, end = move_range(old_start, old_end)
        if spans and old_start >= last_end:  # Apart before, they may share a place.
            start = max(start, spans[-1].end)
        if start < end:
            spans.append(Span(start, end, label))
            now_at[old_start, old_end], last_end = (start, end), old_end
    return replace(
        record,
        text="".join(parts) + record.text[at:],
        spans=None if record.spans is None else spans,
        chains=[[now_at[m] for m in chain if m in now_at] for chain in record.chains],
        read=record.read and [move_range(*pair) for pair in record.read],
    )
