"""One vector per token of a passage, read together with the text around it."""

import threading
import unicodedata
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Encoding
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling.encoders.files import encoder_folder
from modeling.encoders.opening import open_encoder
from modeling.encoders.precision import accelerate
from modeling.types import Passage
from modeling.words import find_tokens, grapheme_start

CONTEXT_CHARACTERS = 50
LONGEST_WINDOW = 384
BATCH_PIECES = {"cpu": 768, "cuda": 16_384}
CACHED_TOKENS = 200_000  # 300 MB, at 768 dimensions.


class Excerpt(NamedTuple):
    """What the encoder reads, and where the passage's tokens lie in that."""

    text: str
    tokens: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, passage: Passage) -> "Excerpt":
        """Rewrite the passage and its context the way encoders have seen text.

        Line wraps, Unicode form and words in capitals would all change the vectors.
        """
        document, start, end = passage
        context_start = grapheme_start(document, max(0, start - CONTEXT_CHARACTERS))
        before = find_tokens(document, context_start, start)[bool(context_start) :]
        own = find_tokens(document, start, end)
        after = find_tokens(document, end, end + CONTEXT_CHARACTERS)[:-1]
        text, ranges, previous_end = "", [], -1
        for first, stop in (*before, *own, *after):
            word = unicodedata.normalize("NFC", document[first:stop])
            if len(word) > 4 and word.isupper() and word.isalpha():
                word = word.capitalize()
            text += word if first == previous_end else f" {word}"
            ranges.append((len(text) - len(word), len(text)))
            previous_end = stop
        return cls(text, tuple(ranges[len(before) : len(before) + len(own)]))


@lru_cache(maxsize=2)
def load_token_encoder(name: str) -> "TokenEncoder":
    """Raises `EncoderUnavailable`, with the cause."""
    encoder = TokenEncoder(encoder_folder(name))
    accelerate(encoder.network)
    return encoder


class TokenEncoder:
    """Averages a token's word pieces over the upper two thirds of the layers."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer, self.network = open_encoder(folder)
        config = self.network.config
        self.dimensions: int = config.hidden_size
        # RoBERTa keeps two of its positions for padding.
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW) - 2
        window = min(LONGEST_WINDOW, positions)
        # What does not fit goes on in further windows, which overlap.
        self.tokenizer.enable_truncation(window, stride=window // 6)
        self._cache: OrderedDict[Passage, Tensor] = OrderedDict()
        self._cached_tokens = 0
        self._lock = threading.Lock()

    def encode(self, passages: Sequence[Passage]) -> list[Tensor]:
        """Return (tokens, dimensions) in bfloat16 for each; recent ones are cached."""
        keys = [_with_context_only(passage) for passage in passages]
        with self._lock:
            found = {key: self._cache[key] for key in keys if key in self._cache}
        missing = [key for key in dict.fromkeys(keys) if key not in found]
        with torch.no_grad():
            for key, vectors in zip(missing, self.embed(missing), strict=True):
                found[key] = vectors.to("cpu", torch.bfloat16)
        self._remember(found)
        return [found[key] for key in keys]

    def embed(self, passages: Sequence[Passage]) -> list[Tensor]:
        """As `encode`, but in float32 on the network's device, and gradients flow."""
        device = self.network.device
        excerpts = [Excerpt.of(passage) for passage in passages]
        windows = [
            (row, window)
            for row, excerpt in enumerate(excerpts)
            if excerpt.tokens
            for whole in [self.tokenizer.encode(excerpt.text)]
            for window in (whole, *whole.overflowing)
        ]
        windows.sort(key=lambda window: len(window[1]))
        sums = [
            torch.zeros(len(e.tokens), self.dimensions, device=device) for e in excerpts
        ]
        counts = [torch.zeros(len(e.tokens), 1, device=device) for e in excerpts]
        while windows:
            size = max(1, BATCH_PIECES[device.type] // max(1, len(windows[-1][1])))
            batch, windows = windows[-size:], windows[:-size]
            states = self._states([window for _, window in batch])
            for (row, window), pieces in zip(batch, states, strict=True):
                shares = _overlaps(excerpts[row], window).to(device)
                sums[row] = sums[row] + shares @ pieces[: len(window)]
                counts[row] += shares.sum(dim=1, keepdim=True)
        return [total / n.clamp(min=1) for total, n in zip(sums, counts, strict=True)]

    def _states(self, windows: Sequence[Encoding]) -> Tensor:
        """Return (windows, pieces, dimensions)."""
        ids = pad_sequence(
            [torch.tensor(window.ids) for window in windows],
            batch_first=True,
            padding_value=self.network.config.pad_token_id or 0,
        )
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(w)] for w in windows])
        layers = self.network(
            ids.to(self.network.device),
            attention_mask=mask.long().to(self.network.device),
            output_hidden_states=True,
        ).hidden_states
        return torch.stack(layers[len(layers) // 3 :]).mean(dim=0).float()

    def _remember(self, found: dict[Passage, Tensor]) -> None:
        with self._lock:
            for key, vectors in found.items():
                self._cached_tokens += len(vectors) - len(self._cache.pop(key, ()))
                self._cache[key] = vectors
            while self._cached_tokens > CACHED_TOKENS:
                self._cached_tokens -= len(self._cache.popitem(last=False)[1])


def _with_context_only(passage: Passage) -> Passage:
    """Drop the rest of the document, so that the cache does not keep it alive."""
    document, start, end = passage
    first = grapheme_start(document, max(0, start - 2 * CONTEXT_CHARACTERS))
    return Passage(
        document[first : end + CONTEXT_CHARACTERS], start - first, end - first
    )


def _overlaps(excerpt: Excerpt, window: Encoding) -> Tensor:
    """Return (tokens, pieces): 1 where they share a character."""
    tokens, pieces = torch.tensor(excerpt.tokens), torch.tensor(window.offsets)
    return ((pieces[:, 0] < tokens[:, 1:]) & (pieces[:, 1] > tokens[:, :1])).float()
