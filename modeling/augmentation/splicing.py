"""Join the first half of a text to the second half of another with its labels.

The "instance crossover" of Luque 2019, arXiv:1909.11241. No span is cut.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from modeling.augmentation.augmenter import Labelled, Variant
from modeling.augmentation.examples import Example
from modeling.types import Mark

MIDDLE = (0.35, 0.65)


def splice_peers(
    originals: Sequence[Example], labelled: Labelled, rng: np.random.Generator
) -> Iterator[Variant]:
    for original in originals:
        peers = labelled.peers(original, 1, rng)
        spliced = splice(original, peers[0], rng) if peers else original
        yield Variant(spliced, frozenset(peers))


def splice(first: Example, second: Example, rng: np.random.Generator) -> Example:
    share = rng.uniform(*MIDDLE)
    ends, starts = first.borders(), second.borders()
    if not (ends and starts):
        return first
    head = first.cut(0, ends[int(share * len(ends))])
    tail = second.cut(starts[int(share * len(starts))], len(second.text))
    # Unless white space parts them already, two words would run into one.
    gap = " " if " " in first.text and not head.text[-1].isspace() else ""
    shift = len(head.text + gap)
    moved = (Mark(label, a + shift, b + shift) for label, a, b in tail.spans)
    return Example(head.text + gap + tail.text, (*head.marks, *moved))
