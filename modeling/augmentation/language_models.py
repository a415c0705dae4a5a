"""Open and sample the models that write, under the rules of `encoders.opening`."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from modeling.augmentation.catalog import AugmentationUnavailable
from modeling.encoders.files import encoder_folder
from modeling.encoders.opening import open_pretrained
from modeling.encoders.precision import best_device, has_bfloat16
from modeling.errors import EncoderUnavailable
from modeling.seeding import seeded

TEXTS_AT_ONCE = 16

Item = TypeVar("Item")


class LanguageModel(NamedTuple):
    tokenizer: Any
    network: Any

    def read(self, texts: Sequence[str], **options: Any) -> Any:
        batch = self.tokenizer(
            list(texts), padding=True, truncation=True, return_tensors="pt", **options
        )
        return batch.to(self.network.device)

    def write(self, batch: Any, rng: np.random.Generator, **options: Any) -> Tensor:
        with seeded(int(rng.integers(2**32))):
            return self.network.generate(
                **batch,
                num_beams=1,
                max_length=None,
                pad_token_id=self.tokenizer.pad_token_id,
                **options,
            )

    def spell(self, ids: Tensor) -> list[str]:
        return self.tokenizer.batch_decode(ids, skip_special_tokens=True)


def load_language_model(name: str, kind: Any, purpose: str) -> LanguageModel:
    """`kind` is one of transformers' `AutoModelFor...` classes."""
    tokenizer, network = _open(name, kind, purpose)
    # Reading changes a tokenizer's settings, and another job may be reading too.
    return LanguageModel(deepcopy(tokenizer), network)


@lru_cache(maxsize=2)
def _open(name: str, kind: Any, purpose: str) -> LanguageModel:
    try:
        tokenizer, network, _ = open_pretrained(encoder_folder(name), kind)
    except EncoderUnavailable as error:
        raise AugmentationUnavailable(
            f"{name} cannot be used for {purpose}. {error}"
        ) from error
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    # Not `accelerate`: these networks read the weights that its 8-bit layers hide.
    device = best_device()
    precision = torch.bfloat16 if has_bfloat16(device) else torch.float32
    return LanguageModel(tokenizer, network.to(device, precision).requires_grad_(False))


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), TEXTS_AT_ONCE):
        yield items[start : start + TEXTS_AT_ONCE]
