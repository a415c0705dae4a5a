"""Find any string in many texts, in any script. Light: the web process imports it.

It scans rather than indexes words, so it needs no word boundaries and no least length.
"""

import re
from collections.abc import Iterable
from tempfile import TemporaryFile
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

BYTES_AT_ONCE = 2**22

_ACCENTS = re.compile("[\u0300-\u036f]")
_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


def fold(text: str) -> str:
    """One line, without case, accents or repeated white space."""
    if not text.isascii():
        text = normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))
    return " ".join(text.casefold().split())


def terms_in(query: str) -> list[str]:
    """The query's words, and its phrases in quotation marks."""
    terms = (phrase or word for phrase, word in _TERM.findall(query))
    return [term for term in dict.fromkeys(terms) if fold(term)]


class Lines:
    """Numbered lines in a nameless file, which is in memory only as far as it fits."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        numbers, lengths = [], []
        with TemporaryFile() as file:
            for number, line in lines:
                numbers.append(number)
                lengths.append(file.write(line.encode() + b"\n"))
            file.write(b"\n")  # An empty file cannot be mapped.
            file.flush()
            self._bytes = np.asarray(np.memmap(file, dtype=np.uint8, mode="r"))
        self._numbers = np.array(numbers, dtype=np.int64)
        self._ends = np.cumsum(lengths, dtype=np.int64)
        self._frequencies = np.bincount(self._bytes[:BYTES_AT_ONCE], minlength=256)

    def containing(self, part: str) -> NDArray[np.int64]:
        """The numbers of the lines that hold `part`, which is one line itself."""
        needle = np.frombuffer(part.encode(), dtype=np.uint8)
        rarest, *others = np.argsort(self._frequencies[needle])
        found = np.zeros(len(self._numbers), dtype=bool)
        places = len(self._bytes) - len(needle) + 1
        for start in range(0, places, BYTES_AT_ONCE):
            end = min(start + BYTES_AT_ONCE, places)
            block = self._bytes[start + rarest : end + rarest]
            hits = start + np.flatnonzero(block == needle[rarest])
            for offset in others:
                hits = hits[self._bytes[hits + offset] == needle[offset]]
            found[self._ends.searchsorted(hits, side="right")] = True
        return self._numbers[found]
