"""Cut texts into paragraphs and sentences, and read them a sentence at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import regex
import sentencex
from numpy.typing import NDArray

from modeling.toolbox.readings import DOCUMENT, PARAGRAPH, SENTENCE, Reading
from modeling.types import Pool

# Attention is quadratic in each of these. A longer sentence or paragraph is cut up.
SENTENCE_LEAVES = 32
PARAGRAPH_SENTENCES = 16
# At least 50 pages. A longer text is read at even intervals.
MOST_SENTENCES = 4000

_BLANK_LINE = regex.compile(r"\n\s*\n")

Leaves = NDArray[np.generic]


def read_by_sentence(
    pool: Pool, leaves_of: Callable[[list[str]], Sequence[Leaves]]
) -> list[Reading]:
    """`leaves_of` gives at least one leaf for each of a list of sentences."""
    outlines = [_outline(text) for text in pool.texts]
    leaves = iter(leaves_of([text for outline in outlines for _, text in outline]))
    return [
        _reading([number for number, _ in outline], list(islice(leaves, len(outline))))
        for outline in outlines
    ]


def _outline(text: str) -> list[tuple[int, str]]:
    """Each sentence, with the number of its paragraph."""
    sentences = [
        (number, sentence)
        for number, paragraph in enumerate(_BLANK_LINE.split(text))
        # A line break within a paragraph is mostly where the line was full.
        for sentence in sentencex.segment("en", " ".join(paragraph.split()))
    ]
    return sentences[:: len(sentences) // MOST_SENTENCES + 1] or [(0, "")]


def _reading(paragraphs: list[int], sentences: list[Leaves]) -> Reading:
    leaves = np.concatenate(sentences)
    starts = np.full(len(leaves), -1, dtype=np.int8)
    previous, count = None, 0
    for paragraph, start in _pieces(paragraphs, sentences):
        if paragraph != previous:
            previous, count = paragraph, 0
        starts[start] = SENTENCE if count % PARAGRAPH_SENTENCES else PARAGRAPH
        count += 1
    starts[0] = DOCUMENT
    return Reading(leaves, starts)


def _pieces(
    paragraphs: list[int], sentences: list[Leaves]
) -> Iterator[tuple[int, int]]:
    end = 0
    for paragraph, sentence in zip(paragraphs, sentences, strict=True):
        start, end = end, end + len(sentence)
        for first in range(start, end, SENTENCE_LEAVES):
            yield paragraph, first
