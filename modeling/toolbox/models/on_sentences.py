"""The hierarchical transformer's upper levels, on a frozen sentence encoder."""

import numpy as np
from torch import Tensor

from modeling.encoders.sentences import load_encoder
from modeling.toolbox.models.hierarchy import Hierarchy
from modeling.toolbox.models.vectors import Adapter, VectorReader
from modeling.toolbox.network import Embedder
from modeling.toolbox.outline import read_by_sentence
from modeling.toolbox.readings import DOCUMENT, PARAGRAPH, Reading
from modeling.types import Pool


class SentenceHierarchy(Hierarchy):
    dropout = Adapter.dropout

    def look_up(self, leaves: Tensor) -> Tensor:
        """The layers expect numbers of about 1, not vectors of length 1."""
        return leaves.float() * self.width**0.5


class SentenceReader(VectorReader):
    slowed_by_length = True

    def read(self, pool: Pool) -> list[Reading]:
        encode = load_encoder(self.encoder).encode
        return read_by_sentence(
            pool, lambda texts: list(encode(texts).astype(np.float16)[:, None])
        )

    def embedder(self) -> Embedder:
        return SentenceHierarchy(self.width, (PARAGRAPH, DOCUMENT))
