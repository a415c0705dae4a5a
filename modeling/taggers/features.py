"""What a token's spelling tells: the word, its shape, its affixes and its spacing."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

Features = NDArray[np.int64]
FEATURE_COUNT = 10

_SHAPES = [
    (regex.compile(characters), symbol)
    for characters, symbol in (
        (r"\p{M}", ""),
        (r"\p{Ll}", "x"),
        (r"[\p{Lu}\p{Lt}]", "X"),
        (r"\p{Nd}", "d"),
        (r"\p{Han}", "H"),
        (r"\p{Hiragana}", "h"),
        (r"\p{Katakana}", "K"),
        (r"\p{Lo}", "o"),
    )
]
_REPEATS = regex.compile(r"(.)\1+")
_LONG_REPEATS = regex.compile(r"(?<=(.)\1{3})\1+")


def describe(text: str, tokens: Sequence[tuple[int, int]]) -> Features:
    """Return hashes, (tokens, FEATURE_COUNT), that are the same in every process."""
    rows = [
        _describe(
            text[start:end], _gap(text[start - 1 : start]), _gap(text[end : end + 1])
        )
        for start, end in tokens
    ]
    return np.array(rows, dtype=np.int64).reshape(len(tokens), FEATURE_COUNT)


def _gap(neighbour: str) -> str:
    return "line" if neighbour in "\r\n" else "space" if neighbour.isspace() else "none"


@lru_cache(maxsize=100_000)
def _describe(word: str, before: str, after: str) -> tuple[int, ...]:
    shape = word[:20]
    for characters, symbol in _SHAPES:
        shape = characters.sub(symbol, shape)
    outline = _REPEATS.sub(r"\1", shape)
    lower = word.casefold()
    features = (
        lower,
        _LONG_REPEATS.sub("", shape),
        outline,
        f"{before} {outline}",
        f"{after} {outline}",
        *(lower[:3], lower[:5]),
        *(lower[-2:], lower[-3:], lower[-4:]),
    )
    return tuple(crc32(f"{n} {value}".encode()) for n, value in enumerate(features))
