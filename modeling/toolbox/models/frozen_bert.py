"""A BERT-family model as a fixed source of features: its last four layers.

The feature-based approach of Devlin et al. 2019, arXiv:1810.04805, section 5.3.
"""

from functools import lru_cache
from typing import Self

from modeling.encoders.files import encoder_folder
from modeling.encoders.opening import open_encoder
from modeling.encoders.precision import best_device
from modeling.methods import Method
from modeling.toolbox.heads import Head
from modeling.toolbox.models.bert import Bert, BertReader
from modeling.toolbox.models.vectors import VectorReader, one_leaf_each
from modeling.toolbox.network import Network
from modeling.toolbox.readings import Reading
from modeling.types import Pool

LAYERS = 4


class FrozenBertReader(VectorReader):
    @classmethod
    def fit(cls, pool: Pool, encoder: str, method: Method) -> Self:
        name = method.bert_model or encoder
        return cls(name, _open(name)[1].embedder.width)

    def read(self, pool: Pool) -> list[Reading]:
        reader, network = _open(self.encoder)
        return one_leaf_each(network.embed_whole(reader.read(pool)).cpu().numpy())


@lru_cache(maxsize=2)
def _open(name: str) -> tuple[BertReader, Network]:
    reader = BertReader(*open_encoder(encoder_folder(name)))
    layers = min(LAYERS, reader.network.config.num_hidden_layers)
    bert = Bert(reader.network, reader.ends, layers)
    return reader, Network(bert, Head(bert.width, 0), exclusive=True).to(best_device())
