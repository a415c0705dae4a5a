"""Drop sentences and words, for the Pi model's second view of a text."""

import numpy as np
import regex

from modeling.passages import count_words
from modeling.words import UNSPACED

SENTENCE_DROPOUT = 0.25
WORD_DROPOUT = 0.15

# Where a sentence ends need not be exact here.
_SENTENCE_END = regex.compile(r"(?<=[.!?]\s|[。！？]|\n\n)")
_WORD = regex.compile(rf"(?V1)(?:{UNSPACED}{{1,2}}|[\S--{UNSPACED}]+)\s*")


def perturb(text: str, rng: np.random.Generator, *, most_words: int) -> str:
    """A longer text loses more of its sentences, so that it is quick to encode."""
    excess = 1 - most_words / max(1, count_words(text))
    sentences = _drop(_SENTENCE_END.split(text), max(SENTENCE_DROPOUT, excess), rng)
    words = _drop(_WORD.findall("".join(sentences)), WORD_DROPOUT, rng)
    return "".join(words[:most_words]).strip()


def _drop(parts: list[str], rate: float, rng: np.random.Generator) -> list[str]:
    """Always keeps one."""
    parts = [part for part in parts if part.strip()]
    draws = rng.random(len(parts))
    least = min(rate, draws.max(initial=0))
    return [part for part, draw in zip(parts, draws, strict=True) if draw >= least]
