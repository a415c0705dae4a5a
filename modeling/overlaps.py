"""Choose among spans that overlap. Light, like `types`."""

from bisect import bisect
from collections.abc import Iterable
from typing import Any, TypeVar

Spanning = TypeVar("Spanning", bound=tuple[int, int, Any])
"""A start, an end and a label."""


def keep_longest(spans: Iterable[Spanning]) -> list[Spanning]:
    """Return them in order. Of two that overlap, the longer stays, else the first."""
    kept: list[Spanning] = []
    for span in sorted(spans, key=lambda span: span[0] - span[1]):
        at = bisect(kept, span)
        clear_before = at == 0 or kept[at - 1][1] <= span[0]
        if clear_before and (at == len(kept) or span[1] <= kept[at][0]):
            kept.insert(at, span)
    return kept
