"""The parts behind each name in `modeling.methods`."""

from dataclasses import dataclass

from modeling.classifiers.outcomes import OUTCOMES
from modeling.encoders.precision import best_device
from modeling.seeding import seeded
from modeling.toolbox.heads import Head, RelationHead
from modeling.toolbox.models.bert import BertReader
from modeling.toolbox.models.fasttext import FastTextReader
from modeling.toolbox.models.from_scratch import ScratchReader
from modeling.toolbox.models.frozen_bert import FrozenBertReader
from modeling.toolbox.models.on_sentences import SentenceReader
from modeling.toolbox.models.vectors import VectorReader
from modeling.toolbox.network import Network, Reader
from modeling.toolbox.steps import Term
from modeling.toolbox.terms.entropy import Entropy
from modeling.toolbox.terms.mean_teacher import MeanTeacher
from modeling.toolbox.terms.pi import Pi
from modeling.toolbox.terms.pseudo_labels import PseudoLabels
from modeling.toolbox.terms.same_item import SameItem
from modeling.toolbox.terms.uda import UdaByReplacement, UdaByTranslation
from modeling.toolbox.terms.vat import VirtualAdversary
from modeling.toolbox.training import Schedule
from modeling.types import Task


@dataclass(frozen=True)
class Design:
    reader: type[Reader]
    schedule: Schedule | None  # With none, the head is a logistic regression.
    head: type[Head] = Head
    most_read: int = 30_000  # Of the pool, to learn from and to choose among.

    def network(self, reader: Reader, task: Task, classes: int, seed: int) -> Network:
        with seeded(seed):
            embedder = reader.embedder()
            head = self.head(embedder.width, classes)
        return Network(embedder, head, exclusive=OUTCOMES[task].exclusive).to(
            best_device()
        )


_QUICK = Schedule(200, labelled_batch=64, unlabelled_batch=192, rate=1e-3)
_HIERARCHY = Schedule(150, labelled_batch=32, unlabelled_batch=64, rate=1e-3)
_FINE_TUNING = Schedule(100, labelled_batch=16, unlabelled_batch=16, rate=5e-5)

DESIGNS = {
    "head": Design(VectorReader, _QUICK),
    "fasttext": Design(FastTextReader, None),
    "hierarchical": Design(ScratchReader, _HIERARCHY),
    "hierarchical-relation": Design(ScratchReader, _HIERARCHY, RelationHead),
    "pretrained-hierarchical": Design(SentenceReader, _HIERARCHY, most_read=3000),
    "pretrained-hierarchical-relation": Design(
        SentenceReader, _HIERARCHY, RelationHead, most_read=3000
    ),
    "frozen-bert": Design(FrozenBertReader, _QUICK, most_read=3000),
    "bert": Design(BertReader, _FINE_TUNING, most_read=1000),
}

TERMS: dict[str, type[Term]] = {
    "pi": Pi,
    "same-item": SameItem,
    "entropy": Entropy,
    "mean-teacher": MeanTeacher,
    "vat": VirtualAdversary,
    "pseudo-labels": PseudoLabels,
    "uda": UdaByReplacement,
    "uda-translation": UdaByTranslation,
}
