"""Paraphrase a text by translating it into another language and back.

Sennrich et al. 2016, arXiv:1511.06709. The way back is sampled, for variety, as in
Xie et al. 2020, arXiv:1904.12848.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from transformers import AutoModelForSeq2SeqLM

from modeling.augmentation.augmenter import Labelled, Variant
from modeling.augmentation.catalog import AugmentationUnavailable
from modeling.augmentation.examples import Example
from modeling.augmentation.language_models import (
    LanguageModel,
    batches,
    load_language_model,
)
from modeling.encoders.catalog import is_english
from modeling.methods import Method

DEFAULT_MODEL = "google/flan-t5-base@7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
DEFAULT_LANGUAGES = "English,German"
# Translation models learn from single sentences, and lose their way in long texts.
MOST_CHARACTERS = 300
# A model may repeat itself without end, so each way gets this many tokens a token.
GROWTH = 1.6
SAMPLING = {"do_sample": True, "temperature": 0.7, "top_k": 10}


class BackTranslator:
    """The method names one model for both ways, or two as "THERE,BACK"."""

    def __init__(self, texts: Sequence[str], method: Method) -> None:
        names = (method.translation_model or DEFAULT_MODEL).split(",")
        languages = method.translation_languages
        if not languages and (len(names) > 1 or is_english(texts)):
            languages = DEFAULT_LANGUAGES
        self.own, _, self.other = map(str.strip, languages.partition(","))
        if not (self.own and self.other):
            raise AugmentationUnavailable(
                "Back-translation needs two languages, as the translation model calls "
                "them: that of your texts and another, such as “French,English”."
            )
        self.there, self.back = (
            load_language_model(name.strip(), AutoModelForSeq2SeqLM, "translation")
            for name in (names[0], names[-1])
        )

    def __call__(
        self, originals: Sequence[Example], _: Labelled, rng: np.random.Generator
    ) -> Iterator[Variant]:
        for batch in batches(originals):
            texts = self.paraphrase([example.text for example in batch], rng)
            for example, text in zip(batch, texts, strict=True):
                yield Variant(Example(text, example.marks))

    def paraphrase(self, texts: Sequence[str], rng: np.random.Generator) -> list[str]:
        """Of a long text, only the opening."""
        paraphrases = []
        for batch in batches(texts):
            own = [Example(text).opening(MOST_CHARACTERS).text for text in batch]
            other = _translate(
                self.there, own, self.own, self.other, rng, do_sample=False
            )
            paraphrases += _translate(
                self.back, other, self.other, self.own, rng, **SAMPLING
            )
        return paraphrases


def _translate(
    model: LanguageModel,
    texts: list[str],
    source: str,
    target: str,
    rng: np.random.Generator,
    **options: Any,
) -> list[str]:
    """T5 is asked in words, a multilingual model in codes, and a bilingual one not."""
    if "t5" in model.network.config.model_type:
        texts = [f"Translate {source} to {target}: {text}" for text in texts]
    elif hasattr(model.tokenizer, "src_lang"):
        _language_token(model.tokenizer, source)
        options["forced_bos_token_id"] = _language_token(model.tokenizer, target)
        model.tokenizer.src_lang = source
    batch = model.read(texts)
    most = int(GROWTH * batch["input_ids"].shape[1])
    ids = model.write(batch, rng, max_new_tokens=most, **options)
    # After the start token may come a language's, which some tokenizers would spell.
    return model.spell(ids[:, 1 + ("forced_bos_token_id" in options) :])


def _language_token(tokenizer: Any, code: str) -> int:
    codes = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.get_added_vocab()
    if code not in codes:
        raise AugmentationUnavailable(
            f"The translation model knows no language “{code}”. Name the two "
            "languages by the codes on its model card, such as “eng_Latn,fra_Latn”."
        )
    return codes[code]
