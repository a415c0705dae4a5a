"""One vector per text, from all of the text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modeling.encoders.files import encoder_folder, read_settings
from modeling.encoders.opening import open_encoder
from modeling.encoders.precision import accelerate
from modeling.types import Progress, Vectors, ignore_progress

LONGEST_WINDOW = 256
TEXTS_AT_ONCE = 1024
# On a CPU, a batch is fastest while its activations fit in the cache.
BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}

Window = list[int]


@lru_cache(maxsize=4)
def load_encoder(name: str) -> "SentenceEncoder":
    """Raises `EncoderUnavailable`, with the cause."""
    encoder = SentenceEncoder(encoder_folder(name))
    accelerate(encoder.network)
    return encoder


class SentenceEncoder:
    """Cuts a text into windows of tokens, and averages their vectors by length."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer, self.network = open_encoder(folder)
        config = self.network.config
        self.dimensions: int = config.hidden_size
        trained_on = read_settings(folder, "sentence_bert_config.json")
        self.tokenizer.enable_truncation(
            min(
                LONGEST_WINDOW,
                trained_on.get("max_seq_length") or LONGEST_WINDOW,
                getattr(config, "max_position_embeddings", LONGEST_WINDOW),
            )
        )
        pooling = read_settings(folder, "1_Pooling/config.json")
        self.pools_first_token = (
            pooling.get("pooling_mode_cls_token")
            or pooling.get("pooling_mode") == "cls"
        )

    def encode(
        self, texts: Sequence[str], progress: Progress = ignore_progress
    ) -> Vectors:
        """Return (texts, dimensions), each row of unit length."""
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        with torch.inference_mode():
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                end = min(start + TEXTS_AT_ONCE, len(texts))
                vectors[start:end] = self.embed(texts[start:end]).cpu().numpy()
                progress(end, len(texts))
        return vectors

    def embed(self, texts: Sequence[str]) -> Tensor:
        """As `encode`, but on the network's device, and gradients can flow."""
        windows = [
            (row, window.ids)
            for row, whole in enumerate(self.tokenizer.encode_batch_fast(list(texts)))
            for window in (whole, *whole.overflowing)
        ]
        windows.sort(key=lambda window: -len(window[1]))
        device = self.network.device
        sums = torch.zeros(len(texts), self.dimensions, device=device)
        for batch in _batches(windows, BATCH_TOKENS[device.type]):
            rows = torch.tensor([row for row, _ in batch], device=device)
            sums.index_add_(0, rows, self._weighted_vectors([ids for _, ids in batch]))
        return F.normalize(sums)

    def _weighted_vectors(self, windows: list[Window]) -> Tensor:
        device = self.network.device
        ids = pad_sequence(
            [torch.tensor(window, dtype=torch.long) for window in windows],
            batch_first=True,
            padding_value=self.network.config.pad_token_id or 0,
        ).to(device)
        lengths = torch.tensor([[len(window)] for window in windows], device=device)
        mask = torch.arange(ids.shape[1], device=device) < lengths
        states = self.network(ids, attention_mask=mask.long()).last_hidden_state.float()
        pooled = (
            states[:, 0]
            if self.pools_first_token
            else (states * mask[..., None]).sum(1)
        )
        return F.normalize(pooled) * lengths


def _batches(
    longest_first: list[tuple[int, Window]], tokens: int
) -> Iterator[list[tuple[int, Window]]]:
    start = 0
    while start < len(longest_first):
        size = max(1, tokens // max(1, len(longest_first[start][1])))
        yield longest_first[start : start + size]
        start += size
