"""Turn chunks of text into the two puzzles: hidden words, and what comes next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from modeling.pretraining.corpus import Chunk

LONGEST = 192  # Word pieces.
HIDDEN_SHARE = 0.15
# In training, a hidden piece is left as it is, or made a random one, this often each.
DISGUISED_SHARE = 0.1


class Examples(NamedTuple):
    inputs: dict[str, Tensor]  # Each (texts, pieces).
    hidden: Tensor  # (texts, pieces) True where the piece is to be guessed.
    answers: Tensor  # (hidden pieces,)
    in_second: Tensor  # (texts, pieces) True in the second part of a pair.
    follows: Tensor | None  # (texts,) 1 if the second part is the true one.


def make_examples(
    chunks: Sequence[Chunk],
    tokenizer: PreTrainedTokenizerBase,
    rng: np.random.Generator,
    *,
    pairs: bool,
    disguise: bool,
) -> Examples:
    """With `disguise` off, no answer is left in sight, so an accuracy is honest."""
    parts, follows = _pairs(chunks, rng) if pairs else ([map(" ".join, chunks)], None)
    encoded = tokenizer(
        *map(list, parts),
        padding=True,
        truncation=True,
        max_length=min(LONGEST, tokenizer.model_max_length),
        return_special_tokens_mask=True,
        return_tensors="np",
    )
    hidden = _hide(encoded.pop("special_tokens_mask") == 0, rng)
    ids = encoded["input_ids"]
    answers = ids[hidden]
    shown = np.full_like(answers, tokenizer.mask_token_id)
    if disguise:
        luck = rng.random(len(answers))
        others = rng.integers(len(tokenizer), size=len(answers))
        shown = np.where(luck < DISGUISED_SHARE, answers, shown)
        shown = np.where(luck > 1 - DISGUISED_SHARE, others, shown)
    ids[hidden] = shown
    in_second = [
        [part == 1 for part in each.sequence_ids] for each in encoded.encodings
    ]
    inputs = {name: torch.from_numpy(values) for name, values in encoded.items()}
    return Examples(
        inputs,
        torch.from_numpy(hidden),
        torch.from_numpy(answers),
        torch.tensor(in_second),
        follows,
    )


def _hide(is_word: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At least one piece of each text."""
    draws = np.where(is_word, rng.random(is_word.shape), 1)
    limits = np.maximum(HIDDEN_SHARE, draws.min(axis=1, keepdims=True))
    return is_word & (draws <= limits)


def _pairs(
    chunks: Sequence[Chunk], rng: np.random.Generator
) -> tuple[list[Sequence[str]], Tensor]:
    """Half of the chunks get the ending of another."""
    starts, endings = zip(*(_cut(chunk, rng) for chunk in chunks), strict=True)
    own = np.arange(len(chunks))
    source = np.where(rng.random(len(own)) < 0.5, own, np.roll(own, 1))
    follows = torch.from_numpy(source == own).long()
    return [starts, [endings[row] for row in source]], follows


def _cut(chunk: Chunk, rng: np.random.Generator) -> tuple[str, str]:
    """Between two sentences or, if there is only one, in its middle."""
    if len(chunk) > 1:
        at = int(rng.integers(1, len(chunk)))
        return " ".join(chunk[:at]), " ".join(chunk[at:])
    [sentence] = chunk
    middle = len(sentence) // 2
    at = space if (space := sentence.find(" ", middle)) > 0 else middle
    return sentence[:at], sentence[at:].lstrip()
