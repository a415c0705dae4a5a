"""Find any string in many texts, in any script. Light: the web process imports it.

A search scans the distinct words, which are far fewer than the texts, and looks up
where those that match occur. So it needs no word boundaries and no least length.
"""

import mmap
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Line = tuple[int, Sequence[str]]
"""A number, and words without a line break."""

WORDS_A_SEGMENT = 1_500_000  # What is in memory at once, while an index is written.
ALIGNMENT = 64
FEW_WORDS = 200  # Their occurrences are quicker to copy a word at a time.


class _Segment(NamedTuple):
    numbers: Numbers  # (lines,)
    vocabulary: NDArray[np.uint8]  # Each distinct word, between line breaks.
    byte_counts: NDArray[np.int64]  # (256,), in the vocabulary.
    breaks: NDArray[np.int64]  # (words + 1,), in the vocabulary.
    firsts: NDArray[np.int64]  # (words + 1,): where each one's occurrences begin.
    lines: NDArray[np.int32]  # (occurrences,)
    places: NDArray[np.int32]  # (occurrences,), with a gap after each line.

    def lines_with(self, parts: Sequence[str]) -> Numbers:
        """The numbers of the lines in which consecutive words hold these parts."""
        first, *others = map(self._words_with, parts)
        lines = self._occurrences(self.lines, first)
        if others and len(lines):
            places = self._occurrences(self.places, first)
            follows = np.ones(len(lines), dtype=bool)
            for offset, words in enumerate(others, 1):
                there = np.zeros(
                    len(self.places) + len(self.numbers) + offset, dtype=bool
                )
                there[self._occurrences(self.places, words)] = True
                follows &= there[offset:].take(places)
            lines = lines.compress(follows)
        found = np.zeros(len(self.numbers), dtype=bool)
        found[lines] = True
        return self.numbers.compress(found)

    def _occurrences(
        self, column: NDArray[np.int32], words: NDArray[np.intp]
    ) -> Numbers:
        firsts, ends = self.firsts[words], self.firsts[words + 1]
        if len(words) <= FEW_WORDS:
            runs = [column[a:b] for a, b in zip(firsts, ends, strict=True)]
            return np.concatenate([column[:0], *runs], dtype=np.int64)
        counts = ends - firsts
        places = np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum())
        return column[places].astype(np.int64)

    def _words_with(self, part: str) -> NDArray[np.intp]:
        needle = np.frombuffer(part.encode(), dtype=np.uint8)
        rarest, *others = np.argsort(self.byte_counts[needle])
        places = max(0, len(self.vocabulary) - len(needle) + 1)
        hits = np.flatnonzero(self.vocabulary[rarest:][:places] == needle[rarest])
        for offset in others:
            hits = hits[self.vocabulary[hits + offset] == needle[offset]]
        words = self.breaks.searchsorted(hits, side="right") - 1
        return words[np.diff(words, prepend=-1) != 0]


class WordIndex:
    """Maps a file of `write_index`, so that only what a search reads is in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        """Raises ValueError for a file that is damaged."""
        self._mapped = mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._segments: list[_Segment] = []
        while len((segment := _read_segment(mapped)).numbers):
            self._segments.append(segment)

    def containing(self, words: Sequence[str]) -> Numbers:
        """The lines that hold these words as a substring, with spaces between."""
        return self._lines_with("\n \n".join(words).split(" "))

    def having(self, word: str) -> Numbers:
        """The lines that have this very word."""
        return self._lines_with([f"\n{word}\n"])

    def _lines_with(self, parts: Sequence[str]) -> Numbers:
        found = [np.empty(0, dtype=np.int64)]
        for segment in self._segments:
            found.append(segment.lines_with(parts))
            if sys.platform != "win32":  # What was read stays in the system's cache.
                self._mapped.madvise(mmap.MADV_DONTNEED)
        return np.concatenate(found)


def write_index(lines: Iterable[Line], file: IO[bytes]) -> None:
    """An empty segment ends the file, so one that was cut short is noticed."""
    remaining = iter(lines)
    while True:
        segment = _next_segment(remaining)
        for values in segment:
            file.write(bytes(-file.tell() % ALIGNMENT))
            npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(values))
            file.write(values.data)
        if not len(segment.numbers):
            return file.flush()


def _next_segment(lines: Iterator[Line]) -> _Segment:
    known: dict[str, int] = defaultdict(count().__next__)
    numbers, lengths, words = array("q"), array("q"), array("i")
    for number, line in lines:
        numbers.append(number)
        lengths.append(len(line))
        words.extend(map(known.__getitem__, line))
        if len(words) >= WORDS_A_SEGMENT:
            break
    vocabulary = np.frombuffer("\n".join(["", *known, ""]).encode(), dtype=np.uint8)
    by_word = np.argsort(np.asarray(words)).astype(np.int32)
    line_of = np.repeat(np.arange(len(numbers), dtype=np.int32), lengths)[by_word]
    return _Segment(
        np.asarray(numbers),
        vocabulary,
        np.bincount(vocabulary, minlength=256),
        np.flatnonzero(vocabulary == ord("\n")),
        np.append(0, np.bincount(np.asarray(words)).cumsum()),
        line_of,
        by_word + line_of,
    )


def _read_segment(mapped: mmap.mmap) -> _Segment:
    return _Segment(*(_read(mapped) for _ in _Segment._fields))


def _read(mapped: Any) -> NDArray[Any]:
    mapped.seek(-mapped.tell() % ALIGNMENT, 1)
    npy.read_magic(mapped)
    (length,), _, dtype = npy.read_array_header_1_0(mapped)
    values = np.frombuffer(mapped, dtype, length, offset=mapped.tell())
    mapped.seek(values.nbytes, 1)
    return values
