"""Where words and graphemes begin and end, in any script. Light, like `types`."""

import regex

UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
)
"""A character of a script that is written without spaces between its words."""

_GRAPHEME = regex.compile(r"\X")


def grapheme_end(text: str, position: int) -> int:
    """Return `position`, or the end of the grapheme that it would split."""
    grapheme = _GRAPHEME.match(text, position - 1) if position else None
    return grapheme.end() if grapheme else position
