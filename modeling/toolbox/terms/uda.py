"""Unsupervised data augmentation: Xie et al. 2020, arXiv:1904.12848."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from torch import Tensor

from modeling.augmentation.back_translation import BackTranslator
from modeling.augmentation.examples import Example
from modeling.augmentation.tfidf import TfidfReplacer
from modeling.losses import confident_loss
from modeling.toolbox.readings import Reading
from modeling.toolbox.steps import Step, Term
from modeling.types import Passage, Pool

WEIGHT = 1.0
THRESHOLD = 0.6
TEMPERATURE = 0.4
OPENING_CHARACTERS = 300


class Uda(Term):
    """What the model is sure of in a text is taught to a rewriting of its opening."""

    characters: int  # How much of the pool is rewritten, once for all rounds.

    @abstractmethod
    def rewrite(self, texts: list[str], rng: np.random.Generator) -> list[str]: ...

    def loss(self, step: Step) -> Tensor:
        drawn = step.rng.integers(len(self.pairs), size=len(step.readings))
        originals, rewritten = zip(*(self.pairs[place] for place in drawn), strict=True)
        return WEIGHT * confident_loss(
            step.beliefs_about(originals),
            step.view_of(rewritten).log_answers,
            threshold=THRESHOLD,
            temperature=TEMPERATURE,
        )

    @cached_property
    def pairs(self) -> list[tuple[Reading, Reading]]:
        shelf = self.shelf
        openings = [
            Example(text).opening(OPENING_CHARACTERS).text
            for text in shelf.pool.take(shelf.sample).texts
        ]
        count = np.cumsum([len(text) for text in openings]).searchsorted(
            self.characters
        )
        texts = self.rewrite(openings[: count + 1], np.random.default_rng(0))
        rewritten = shelf.reader.read(Pool([Passage(t, 0, len(t)) for t in texts]))
        return list(zip(shelf.read(shelf.sample[: count + 1]), rewritten, strict=True))


class UdaByReplacement(Uda):
    characters = 200_000

    def rewrite(self, texts: list[str], rng: np.random.Generator) -> list[str]:
        replacer = TfidfReplacer(self.shelf.pool.texts)
        return [replacer.replace(text, rng) for text in texts]


class UdaByTranslation(Uda):
    characters = 30_000

    def rewrite(self, texts: list[str], rng: np.random.Generator) -> list[str]:
        translator = BackTranslator(self.shelf.pool.texts, self.method)
        return translator.paraphrase(texts, rng)
