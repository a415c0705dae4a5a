"""A BERT-family model, fine-tuned: Devlin et al. 2019, arXiv:1810.04805."""

from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, PreTrainedModel

from modeling.encoders.files import encoder_folder
from modeling.encoders.opening import BUILDING, open_encoder
from modeling.encoders.precision import mixed_precision
from modeling.methods import Method
from modeling.toolbox.network import Batch, Embedder, Reader
from modeling.toolbox.outline import read_by_sentence
from modeling.toolbox.readings import DOCUMENT, Reading
from modeling.types import Pool

MOST_TOKENS = 256
TEXTS_AT_ONCE = 4
TOKENIZER = "tokenizer.json"


class Bert(Embedder):
    """The mean of a text's tokens, in each of the last `layers` layers."""

    def __init__(self, network: PreTrainedModel, ends: list[int], layers: int) -> None:
        """`ends` are the ids of the tokens that open and close a text."""
        super().__init__()
        self.network, self.ends, self.layers = network, ends, layers
        self.width = layers * network.config.hidden_size
        network.get_input_embeddings().requires_grad_(False)

    def look_up(self, leaves: Tensor) -> Tensor:
        return self.network.get_input_embeddings()(leaves)

    def forward(self, batch: Batch) -> Tensor:
        ends = self.look_up(torch.tensor(self.ends, device=batch.features.device))
        sizes = batch.layout.sizes(DOCUMENT)
        texts = [
            torch.cat([ends[:1], tokens, ends[1:]])
            for tokens in batch.features.split(sizes.tolist())
        ]
        # Texts of like length go together, to spare padding.
        order = np.argsort(sizes, kind="stable")
        parts = min(len(texts) // TEXTS_AT_ONCE, sizes.sum() // MOST_TOKENS) or 1
        device = ends.device
        with mixed_precision(device):
            means = [
                self._means([texts[row] for row in rows])
                for rows in np.array_split(order, parts)
            ]
        return torch.cat(means)[order.argsort()]

    def _means(self, texts: list[Tensor]) -> Tensor:
        padded = pad_sequence(texts, batch_first=True)
        lengths = torch.tensor([[len(text)] for text in texts], device=padded.device)
        real = torch.arange(padded.shape[1], device=padded.device) < lengths
        states = self.network(
            inputs_embeds=padded, attention_mask=real.long(), output_hidden_states=True
        ).hidden_states[-self.layers :]
        return (torch.cat(states, dim=-1).float() * real[..., None]).sum(1) / lengths


class BertReader(Reader):
    """Reads a text's opening. A saved model holds all of its own weights."""

    slowed_by_length = False

    def __init__(self, tokenizer: Tokenizer, network: PreTrainedModel) -> None:
        self.tokenizer, self.network = tokenizer, network
        self.ends: list[int] = tokenizer.encode("").ids
        places = getattr(network.config, "max_position_embeddings", 2 * MOST_TOKENS)
        # RoBERTa's places start at 2.
        self.most_tokens = min(MOST_TOKENS, places - 2) - len(self.ends)

    @classmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self:
        return cls(*open_encoder(encoder_folder(method.bert_model or encoder)))

    def read(self, pool: Pool) -> list[Reading]:
        readings = read_by_sentence(pool, self._token_ids)
        return [reading.opening(self.most_tokens) for reading in readings]

    def embedder(self) -> Embedder:
        return Bert(deepcopy(self.network), self.ends, layers=1)

    def save(self, folder: Path) -> dict[str, Any]:
        self.tokenizer.save(str(folder / TOKENIZER))
        return self.network.config.to_diff_dict()

    @classmethod
    def load(cls, folder: Path, encoder: str, settings: dict[str, Any]) -> Self:
        config = AutoConfig.for_model(**settings)
        with BUILDING:
            network = AutoModel.from_config(config, trust_remote_code=False)
        return cls(Tokenizer.from_file(str(folder / TOKENIZER)), network.float())

    def _token_ids(self, texts: list[str]) -> list[np.ndarray]:
        encoded = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(e.ids or self.ends[-1:] or [0], np.int32) for e in encoded]
