"""Rejoin the lines and words that a page's margin broke."""

import re
from collections.abc import Sequence
from itertools import pairwise

import regex

# PDFium joins a hyphenated word itself, leaving one of the last two marks.
_BROKEN_WORD = re.compile(
    r"(?<!\w)(\w+)(?:[-\u2010\xad] *\n *|[\x02\ufffe]\n?)(?=(\w+))"
)
_WORD = re.compile(r"\w+(?:-\w+)?")
_LIST_ITEM = re.compile(r"(?:[•◦▪*–—-]|\(?\d+(?:\.\d+)*[.)]|\(?[a-z]\)|\([ivx]+\))\s")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，、。]")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\xad\ud800-\udfff\ufffe\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def reflow(pages: Sequence[str]) -> list[str]:
    pages = [re.sub(r"\r\n?", "\n", page).translate(_LIGATURES) for page in pages]
    unbroken = re.sub(_BROKEN_WORD.pattern + r"\w+", " ", "\n".join(pages))
    words = set(_WORD.findall(unbroken.lower()))

    def mend(match: re.Match[str]) -> str:
        return match[1] + "-" * _keeps_hyphen(match[1], match[2], words)

    return [_join_lines(_CONTROLS.sub("", _BROKEN_WORD.sub(mend, p))) for p in pages]


def _keeps_hyphen(before: str, after: str, words: set[str]) -> bool:
    """The rest of the document is the only dictionary in every language."""
    if (before + after).lower() in words:
        return False
    if f"{before}-{after}".lower() in words or not (before + after).isalpha():
        return True
    if after[0].isupper():
        return not before.isupper()
    return len(before) > 3 and before.lower() in words and after in words


def _join_lines(page: str) -> str:
    lines = [line.strip() for line in page.strip().split("\n")]
    lengths = sorted(map(len, lines))
    full = lengths[len(lengths) * 3 // 4]
    parts = [lines[0]]
    for line, following in pairwise(lines):
        parts += [_joint(line, following, full), following]
    return "".join(parts)


def _joint(line: str, following: str, full: int) -> str:
    if not line or not following or _LIST_ITEM.match(following):
        return "\n"
    is_long = len(line) >= 0.75 * full
    if _UNSPACED.match(line[-1]) and _UNSPACED.match(following[0]):
        return "" if is_long and line[-1] != "。" else "\n"
    if " " not in line or (line[-1] in ".!?:" and not following[0].islower()):
        return "\n"
    return " " if following[0].islower() or (is_long and len(line) >= 30) else "\n"
