"""A labelled text, and the edits that keep its spans true. Light, like `types`."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from modeling.types import Mark, Passage
from modeling.words import find_tokens


class Edit(NamedTuple):
    """Put `text` in place of a range, which is empty for an insertion."""

    start: int
    end: int
    text: str


class Example(NamedTuple):
    """Unlike a passage's, its marks count from the start of its own text."""

    text: str
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, passage: Passage, marks: Sequence[Mark]) -> "Example":
        return cls(passage.document, tuple(marks)).cut(passage.start, passage.end)

    @property
    def passage(self) -> Passage:
        return Passage(self.text, 0, len(self.text))

    @property
    def labels(self) -> frozenset[int]:
        return frozenset(mark.label for mark in self.marks)

    @property
    def spans(self) -> list[tuple[int, int, int]]:
        """The label, start and end of each mark that has offsets."""
        return [
            (label, start, end)
            for label, start, end in self.marks
            if start is not None and end is not None
        ]

    def is_new(self, real: Container[str]) -> bool:
        """Whether it says something, and not what a real text does, once stripped."""
        return self.text.strip() not in real and bool(find_tokens(self.text))

    def is_free(self, start: int, end: int) -> bool:
        """Whether a range, or a point, is outside every span."""
        return not any(first < end and start < last for _, first, last in self.spans)

    def free_words(self) -> list[tuple[int, int]]:
        """The ranges of the words that an edit may touch."""
        return [each for each in find_words(self.text) if self.is_free(*each)]

    def cut(self, start: int, end: int) -> "Example":
        """Keep a range of the text, and what lies in it of each span."""
        whole = [mark for mark in self.marks if mark.start is None]
        inside = [
            Mark(label, max(first, start) - start, min(last, end) - start)
            for label, first, last in self.spans
            if first < end and start < last
        ]
        return Example(self.text[start:end], (*whole, *inside))

    def borders(self) -> list[int]:
        """Where the text can be cut in two, through no token and no span."""
        starts = (start for start, _ in find_tokens(self.text)[1:])
        return [start for start in starts if self.is_free(start, start)]

    def opening(self, characters: int) -> "Example":
        if len(self.text) <= characters:
            return self
        borders = self.cut(0, characters + 1).borders()
        return self.cut(0, borders[-1] if borders else 0)

    def edited(self, edits: Iterable[Edit]) -> "Example":
        """The edits must overlap neither each other nor a span."""
        edits = sorted(edits)
        pieces, done = [], 0
        for start, end, text in edits:
            pieces += [self.text[done:start], text]
            done = end
        marks = [mark for mark in self.marks if mark.start is None]
        for label, first, last in self.spans:
            shift = sum(len(e.text) - e.end + e.start for e in edits if e.end <= first)
            marks.append(Mark(label, first + shift, last + shift))
        return Example("".join(pieces) + self.text[done:], tuple(marks))


def find_words(text: str) -> list[tuple[int, int]]:
    """The tokens that start with a letter: no numbers, and no punctuation."""
    return [(start, end) for start, end in find_tokens(text) if text[start].isalpha()]


def words_of(text: str) -> list[str]:
    return [text[start:end].lower() for start, end in find_words(text)]


def cased_like(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word
