"""Hide some words outside the spans, and let a masked language model choose others.

Kobayashi 2018, "Contextual Augmentation", arXiv:1805.06201, with a BERT-family model.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from torch import Tensor
from transformers import AutoModelForMaskedLM

from modeling.augmentation.augmenter import Labelled, Variant
from modeling.augmentation.examples import Edit, Example, cased_like
from modeling.augmentation.language_models import load_language_model

RATE = 0.15
LIKELIEST = 8


class MaskFiller:
    def __init__(self, name: str) -> None:
        self.model = load_language_model(name, AutoModelForMaskedLM, "filling in words")

    def __call__(
        self, originals: Sequence[Example], _: Labelled, rng: np.random.Generator
    ) -> Iterator[Variant]:
        return (Variant(self.fill(example, rng)) for example in originals)

    def fill(self, example: Example, rng: np.random.Generator) -> Example:
        batch = self.model.read([example.text])
        # A word of several pieces is a rare one, which probably carries the label.
        whole = {
            place: (start, end)
            for start, end in example.free_words()
            if (place := batch.char_to_token(start)) is not None
            and place == batch.char_to_token(end - 1)
            and batch.token_to_chars(place).end == end
            and not example.text[batch.token_to_chars(place).start : start].strip()
        }
        if not whole:
            return example
        count = max(1, round(RATE * len(whole)))
        places = rng.choice(list(whole), count, replace=False).tolist()
        batch["input_ids"][0, places] = self.model.tokenizer.mask_token_id
        logits = self.model.network(**batch).logits[0, places]
        hidden = [whole[place] for place in places]
        return example.edited(
            Edit(start, end, self._other_word(example.text[start:end], row, rng))
            for (start, end), row in zip(hidden, logits, strict=True)
        )

    def _other_word(self, word: str, logits: Tensor, rng: np.random.Generator) -> str:
        scores, ids = logits.float().topk(LIKELIEST)
        # Gumbel noise turns taking the best into sampling.
        order = np.argsort(-scores.cpu().numpy() - rng.gumbel(size=LIKELIEST))
        guesses = map(str.strip, self.model.spell(ids[order, None]))
        others = (g for g in guesses if g.isalpha() and g.lower() != word.lower())
        return cased_like(word, next(others, word))
