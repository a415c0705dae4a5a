"""Make one of four small edits to a tenth of a text's words, outside its spans.

Wei and Zou 2019, "EDA: Easy Data Augmentation Techniques for Boosting Performance on
Text Classification Tasks", arXiv:1901.11196.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import regex

from modeling.augmentation.examples import Edit, Example, cased_like
from modeling.words import UNSPACED

RATE = 0.1

Synonyms = Mapping[str, Sequence[str]]
Rng = np.random.Generator


def edit_easily(example: Example, rng: Rng, *, synonyms: Synonyms) -> Example:
    """Take the edits in random order, until one applies."""
    ranges = rng.permutation(example.free_words()).tolist()
    words = [Edit(start, end, example.text[start:end]) for start, end in ranges]
    count = max(1, round(RATE * len(words)))
    replacements = replace(words, count, synonyms, rng)
    choices = [
        replacements,
        insert(replacements, words, rng),
        swap(words, count),
        delete(words[1 : count + 1], example),
    ]
    possible = [edits for edits in choices if edits]
    return example.edited(possible[rng.integers(len(possible))] if possible else [])


def replace(words: list[Edit], count: int, synonyms: Synonyms, rng: Rng) -> list[Edit]:
    known = [word for word in words if word.text.lower() in synonyms]
    return [
        Edit(start, end, cased_like(text, str(rng.choice(synonyms[text.lower()]))))
        for start, end, text in known[:count]
    ]


def insert(synonyms: list[Edit], words: list[Edit], rng: Rng) -> list[Edit]:
    edits = []
    for _, _, text in synonyms:
        start = words[rng.integers(len(words))].start
        gap = "" if regex.match(UNSPACED, text) else " "
        edits.append(Edit(start, start, text + gap))
    return edits


def swap(words: list[Edit], count: int) -> list[Edit]:
    pairs = zip(words[0 : 2 * count : 2], words[1::2], strict=False)
    return [
        Edit(here.start, here.end, there.text)
        for pair in pairs
        for here, there in (pair, pair[::-1])
    ]


def delete(words: list[Edit], example: Example) -> list[Edit]:
    """A word that stands between spaces takes one of them along."""
    edits = []
    for start, end, _ in words:
        around = example.text[start - 1 : start] + example.text[end : end + 1]
        spaced = around.isspace() and example.text.startswith(" ", end)
        edits.append(Edit(start, end + (spaced and example.is_free(end, end + 1)), ""))
    return edits
