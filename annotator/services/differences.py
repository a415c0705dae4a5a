"""Where two texts differ, word by word."""

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from modeling.words import find_tokens

CONTEXT = 12  # Tokens shown on each side of a change.


class Piece(NamedTuple):
    text: str
    changed: bool


def compare(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Return both texts in pieces, with the middle of long unchanged ones left out."""
    olds, news = _tokens(old), _tokens(new)
    matcher = SequenceMatcher(
        a=[token.strip() for token in olds],
        b=[token.strip() for token in news],
        autojunk=False,
    )
    steps = matcher.get_opcodes()
    return (
        [p for step, a, b, _, _ in steps if a < b for p in _pieces(olds[a:b], step)],
        [p for step, _, _, a, b in steps if a < b for p in _pieces(news[a:b], step)],
    )


def _tokens(text: str) -> list[str]:
    """Each with the white space after it."""
    starts = [start for start, _ in find_tokens(text)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _pieces(tokens: list[str], step: str) -> list[Piece]:
    if step != "equal":
        text = "".join(tokens)
        words = text.rstrip()
        return [Piece(words, True), Piece(text.removeprefix(words), False)]
    if len(tokens) > 3 * CONTEXT:
        tokens = [*tokens[:CONTEXT], "… ", *tokens[-CONTEXT:]]
    return [Piece("".join(tokens), False)]
