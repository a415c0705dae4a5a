"""Where words and graphemes begin and end, in any script. Light, like `types`."""

import regex

UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
)
"""A character of a script that is written without spaces between its words."""

_GRAPHEME = regex.compile(r"\X")
# Korean has spaces, but joins its particles to names, so it too goes by syllable.
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}--\p{{Hangul}}]"
_TOKEN = regex.compile(rf"(?V1)\G(?:(?=\s)\X)*+((?:{LETTER}*(?={LETTER})\X)++|\X)")


def grapheme_start(text: str, position: int) -> int:
    """Return `position`, or the start of the grapheme that it would split."""
    while 0 < position < len(text) and _GRAPHEME.fullmatch(
        text, position - 1, position + 1
    ):
        position -= 1
    return position


def grapheme_end(text: str, position: int) -> int:
    """Return `position`, or the end of the grapheme that it would split."""
    grapheme = _GRAPHEME.match(text, position - 1) if position else None
    return grapheme.end() if grapheme else position


def find_tokens(
    text: str, start: int = 0, end: int | None = None
) -> list[tuple[int, int]]:
    """Return the ranges of runs of letters and digits, and of every other grapheme.

    White space is left out. Scripts without spaces give a token for each grapheme.
    """
    return [token.span(1) for token in _TOKEN.finditer(text, start, end)]
