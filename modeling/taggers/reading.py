"""A passage as the tagger sees it, and the way between its tokens and its offsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling.encoders.tokens import load_token_encoder
from modeling.taggers.features import Features, describe
from modeling.taggers.tags import Span, Tags, to_tags
from modeling.types import Mark, Passage, Progress, ignore_progress
from modeling.words import find_tokens

PASSAGES_AT_ONCE = 128

Ranges = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Reading:
    ranges: NDArray[np.intp]  # (tokens, 2) offsets into the document
    features: Features
    vectors: Tensor  # (tokens, dimensions); no dimensions without an encoder

    def __len__(self) -> int:
        return len(self.ranges)

    def tag(self, marks: Sequence[Mark], kinds: Mapping[int, int]) -> Tags:
        """Tag every token that a mark touches. `kinds` numbers the labels to learn."""
        starts, ends = self.ranges.T
        spans = [
            Span(
                kinds[label],
                int(ends.searchsorted(start, "right")),
                int(starts.searchsorted(end)),
            )
            for label, start, end in marks
            if label in kinds and start is not None and end is not None
        ]
        return to_tags([span for span in spans if span.first < span.stop], len(self))


def to_mark(span: Span, label: int, ranges: Ranges) -> Mark:
    return Mark(label, ranges[span.first][0], ranges[span.stop - 1][1])


def read(
    passages: Sequence[Passage],
    encoder: str | None,
    progress: Progress = ignore_progress,
) -> list[Reading]:
    readings: list[Reading] = []
    for start in range(0, len(passages), PASSAGES_AT_ONCE):
        some = passages[start : start + PASSAGES_AT_ONCE]
        encoded = load_token_encoder(encoder).encode(some) if encoder else None
        for row, passage in enumerate(some):
            tokens = find_tokens(*passage)
            readings.append(
                Reading(
                    np.array(tokens, dtype=np.intp).reshape(len(tokens), 2),
                    describe(passage.document, tokens),
                    encoded[row] if encoded else torch.empty(len(tokens), 0),
                )
            )
        progress(len(readings), len(passages))
    return readings
