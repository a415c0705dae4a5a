"""Spans as a tag per token, and back."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from annotator.formats.notes import quoted
from annotator.formats.records import BadRow, Record, Span

TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?")

_CHUNK = re.compile(r"[^\s\ufeff]+")
_TOKEN = regex.compile(
    r"(?V1)[\w--[\p{Han}\p{Hiragana}]]+(?:['’]\w+|(?<=\d)[.,]\d+)*|\X"
)


class Token(NamedTuple):
    start: int
    end: int
    tag: str  # IOB2


def tagged_tokens(record: Record, start: int, end: int) -> Iterator[Token]:
    """Tokenise a stretch of the text, cutting also at the edges of its spans."""
    at = start
    for span in record.spans or ():
        if span.end <= start or span.start >= end:
            continue
        yield from (Token(*w, "O") for w in _words(record.text, at, span.start))
        at = min(span.end, end)
        for index, word in enumerate(_words(record.text, max(span.start, start), at)):
            yield Token(*word, f"{'I' if index else 'B'}-{span.label}")
    yield from (Token(*word, "O") for word in _words(record.text, at, end))


def _words(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for chunk in _CHUNK.finditer(text, start, end):
        if chunk[0].isascii() and chunk[0].isalnum():
            yield chunk.span()
        else:
            yield from (token.span() for token in _TOKEN.finditer(text, *chunk.span()))


def join_tokens(
    words: Sequence[str], tags: Sequence[str], *, untyped: str
) -> tuple[str, list[Span]]:
    """Read IOB1, IOB2, BIOES or BILOU. A bare "B" or "I" gets the label `untyped`."""
    spans: list[Span] = []
    is_open = False
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    for (start, after), tag in zip(pairwise(starts), tags, strict=True):
        if tag == "O":
            is_open = False
            continue
        if not (match := TAG.fullmatch(tag)):
            raise BadRow(
                f"{quoted(tag)} is not a tag", "Use tags such as O, B-PLACE and I-PLACE"
            )
        position, label = match[1], match[2] or untyped
        if is_open and position in "IEL" and spans[-1].label == label:
            start = spans.pop().start
        spans.append(Span(start, after - 1, label))
        is_open = position in "BI"
    return " ".join(words), spans
