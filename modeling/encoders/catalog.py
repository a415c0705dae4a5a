"""Which encoder suits a project. Light: the web process imports it.

An encoder is named by one string: a Hugging Face id with an optional `@revision`, or
a local folder.
"""

from collections import Counter
from collections.abc import Sequence

import py3langid

from modeling.types import Task

ENGLISH = (
    "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
MULTILINGUAL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)

DEFAULTS: dict[Task, dict[str, str]] = {
    "classify": {"en": ENGLISH, "mul": MULTILINGUAL},
    "multilabel": {"en": ENGLISH, "mul": MULTILINGUAL},
    "spans": {
        "en": "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "mul": "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    },
}

SAMPLED_TEXTS = 200
SAMPLED_CHARACTERS = 500
# The detector misreads some very short English texts, so not all of them must pass.
ENGLISH_SHARE = 0.8


def default_encoder(task: Task, texts: Sequence[str], language: str = "") -> str:
    """Pick by `language`, an ISO code or "mul"; with none, by a sample of `texts`."""
    english = language.lower() == "en" if language else is_english(texts)
    return DEFAULTS[task]["en" if english else "mul"]


def sentence_encoder_beside(tagging_encoder: str, language: str) -> str:
    """The encoder of whole texts that suits a project which tags with this one."""
    english = language.lower() == "en" or tagging_encoder == DEFAULTS["spans"]["en"]
    return ENGLISH if english else MULTILINGUAL


def is_english(texts: Sequence[str]) -> bool:
    characters = count_languages(texts)
    return characters["en"] >= ENGLISH_SHARE * characters.total()


def count_languages(texts: Sequence[str]) -> Counter[str]:
    """Weigh each text by its length, since the longer ones are detected better."""
    characters: Counter[str] = Counter()
    for text in texts[:: max(1, len(texts) // SAMPLED_TEXTS)]:
        # Text in capitals is taken for other languages.
        opening = text[:SAMPLED_CHARACTERS].lower()
        characters[py3langid.classify(opening)[0]] += len(opening)
    return characters
