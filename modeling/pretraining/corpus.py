"""Cut texts into runs of sentences, and hold some out to measure on."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import sentencex

from modeling.search import fold

CHUNK_CHARACTERS = 500
BATCH_CHARACTERS = 4000
MOST_IN_A_BATCH = 64
MOST_CHARACTERS = 20_000_000
HELD_OUT_ONE_IN = 10
MOST_HELD_OUT = 500
FEWEST_CHUNKS = 20

Chunk = tuple[str, ...]
"""Sentences that follow each other."""


class TooLittleText(ValueError):
    pass


@dataclass(frozen=True)
class Corpus:
    """Batches of chunks. Those of a batch are of one length, to spare padding."""

    training: list[list[Chunk]]
    held_out: list[list[Chunk]]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Corpus":
        """Reads `texts` only until it has enough, so give them in random order."""
        # A repeated chunk counts once, and so cannot fall on both sides.
        distinct: dict[str, Chunk] = {}
        size = 0
        for chunk in (chunk for text in texts for chunk in _chunks(text)):
            if (key := fold(" ".join(chunk))) not in distinct:
                distinct[key] = chunk
                size += len(key)
            if size >= MOST_CHARACTERS:
                break
        if len(distinct) < FEWEST_CHUNKS:
            raise TooLittleText(
                f"Pretraining needs {FEWEST_CHUNKS} different texts or paragraphs, and "
                f"there are {len(distinct)}. Import more."
            )
        by_hash = sorted(distinct, key=lambda key: crc32(key.encode()))
        chunks = [distinct[key] for key in by_hash]
        held = min(MOST_HELD_OUT, len(chunks) // HELD_OUT_ONE_IN)
        return cls(_batches(chunks[held:]), _batches(chunks[:held]))

    def training_texts(self) -> Iterator[str]:
        return (" ".join(chunk) for batch in self.training for chunk in batch)


def _chunks(text: str) -> Iterator[Chunk]:
    chunk: list[str] = []
    for sentence in _sentences(text):
        if chunk and _length(chunk) + len(sentence) > CHUNK_CHARACTERS:
            yield tuple(chunk)
            chunk = []
        chunk.append(sentence)
    if chunk:
        yield tuple(chunk)


def _sentences(text: str) -> Iterator[str]:
    for found in sentencex.segment("en", text):
        sentence = " ".join(found.split())
        if len(sentence) > CHUNK_CHARACTERS:
            yield from textwrap.wrap(sentence, CHUNK_CHARACTERS)
        elif sentence:
            yield sentence


def _batches(chunks: list[Chunk]) -> list[list[Chunk]]:
    batches: list[list[Chunk]] = []
    room = 0
    for chunk in sorted(chunks, key=_length, reverse=True):
        if not room:
            batches.append([])
            room = min(MOST_IN_A_BATCH, BATCH_CHARACTERS // _length(chunk))
        batches[-1].append(chunk)
        room -= 1
    return batches


def _length(chunk: Sequence[str]) -> int:
    return sum(map(len, chunk))
