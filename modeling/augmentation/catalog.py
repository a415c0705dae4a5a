"""The augmentations that a project can choose. Light: the web process imports it."""

from dataclasses import dataclass
from typing import Literal

from modeling.errors import EncoderUnavailable
from modeling.types import Task

CLASSES: tuple[Task, ...] = ("classify", "multilabel")
SPANS: tuple[Task, ...] = ("spans",)


class AugmentationUnavailable(EncoderUnavailable):
    """It lacks a model or a parser. The message says which, and how to get it."""


@dataclass(frozen=True)
class Augmentation:
    title: str
    sentence: str
    paper: str
    tasks: tuple[Task, ...] = CLASSES
    slow: bool = False  # It runs a language model or a parser.
    acts_on: Literal["text", "embeddings"] = "text"


AUGMENTATIONS = {
    "eda": Augmentation(
        "Easy word edits",
        "Replaces words with their nearest in meaning, and inserts, swaps and "
        "deletes a few.",
        "Wei and Zou 2019, arXiv:1901.11196",
        tasks=CLASSES + SPANS,
    ),
    "tfidf": Augmentation(
        "TF-IDF replacement",
        "Replaces a text's least telling words with other common ones.",
        "Xie et al. 2020, arXiv:1904.12848",
        tasks=CLASSES + SPANS,
    ),
    "dropping": Augmentation(
        "Word and sentence dropping",
        "Leaves out some of a text's sentences and words.",
        "Iyyer et al. 2015, Deep Unordered Composition",
    ),
    "gender": Augmentation(
        "Gender swap",
        "Swaps English gendered words, such as he and she, so that no label leans on "
        "them.",
        "Zhao et al. 2018, arXiv:1804.06876",
        tasks=CLASSES + SPANS,
    ),
    "tree": Augmentation(
        "Tree cropping and rotation",
        "Keeps one branch of each sentence, or reorders the branches. Needs a spaCy "
        "parser.",
        "Şahin and Steedman 2018, arXiv:1903.09460",
        slow=True,
    ),
    "splicing": Augmentation(
        "Splicing",
        "Joins the start of one text to the end of another with the same label.",
        "Luque 2019, arXiv:1909.11241",
        tasks=CLASSES + SPANS,
    ),
    "mixup": Augmentation(
        "MixUp",
        "Blends two examples' embeddings, and their labels in the same proportion.",
        "Zhang et al. 2018, arXiv:1710.09412",
        acts_on="embeddings",
    ),
    "feature-moves": Augmentation(
        "Moves in feature space",
        "Moves an example's embedding by the difference between two examples that "
        "share a label.",
        "Kumar et al. 2019, arXiv:1910.04176",
        acts_on="embeddings",
    ),
    "masked-words": Augmentation(
        "Masked-word filling",
        "Hides a few words, and lets a masked language model fill the gaps.",
        "Kobayashi 2018, arXiv:1805.06201",
        tasks=CLASSES + SPANS,
        slow=True,
    ),
    "back-translation": Augmentation(
        "Back-translation",
        "Translates a text into another language and back.",
        "Sennrich et al. 2016, arXiv:1511.06709",
        slow=True,
    ),
    "generation": Augmentation(
        "Generation by label",
        "A small language model writes new texts for a label, and a classifier keeps "
        "those that fit it.",
        "Anaby-Tavor et al. 2020, arXiv:1911.03118",
        slow=True,
    ),
    "tag-generation": Augmentation(
        "Generation with tags",
        "A small language model learns the labelled passages with their tags "
        "written in, and writes new ones.",
        "Ding et al. 2020, arXiv:2011.01549",
        tasks=SPANS,
        slow=True,
    ),
}
