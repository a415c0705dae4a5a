"""The parts behind each name in the catalog. Heavy ones are imported on first use."""

from collections.abc import Sequence
from functools import partial

from modeling.augmentation.augmenter import Augmenter, one_by_one
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.augmentation.eda import edit_easily
from modeling.augmentation.examples import Example
from modeling.augmentation.perturbation import perturb
from modeling.augmentation.splicing import splice_peers
from modeling.augmentation.tfidf import TfidfReplacer
from modeling.augmentation.vocabulary import Vocabulary
from modeling.encoders.catalog import default_encoder, is_english
from modeling.methods import Method
from modeling.types import Task

FILTERED = {"generation"}
"""Of what these write, only what a classifier agrees with is kept."""


def characters_used(key: str) -> int:
    """Of a longer text, an augmentation alters the opening."""
    return 600 if AUGMENTATIONS[key].slow else 2000


def make_augmenter(
    key: str, task: Task, texts: Sequence[str], *, encoder: str | None, method: Method
) -> Augmenter:
    """`texts` are the pool's. Raises `AugmentationUnavailable`, with the cause."""
    match key:
        case "eda":
            synonyms = _synonyms(task, texts, encoder) if encoder else {}
            return one_by_one(partial(edit_easily, synonyms=synonyms))
        case "tfidf":
            return one_by_one(TfidfReplacer(texts).alter)
        case "dropping":
            drop = partial(perturb, most_words=characters_used(key))
            return one_by_one(lambda old, rng: Example(drop(old.text, rng), old.marks))
        case "gender":
            from modeling.augmentation.gender import swap_gender

            # "Son", "man" and "her" mean other things in other languages.
            english = is_english(texts)
            return one_by_one(lambda old, _: swap_gender(old) if english else old)
        case "tree":
            from modeling.augmentation.trees import installed_parser, morph_trees

            return one_by_one(partial(morph_trees, parser=installed_parser(texts)))
        case "splicing":
            return splice_peers
        case "masked-words":
            from modeling.augmentation.masked_words import MaskFiller

            # The tagger's encoders are masked language models, heads included.
            return MaskFiller(default_encoder("spans", texts))
        case "back-translation":
            from modeling.augmentation.back_translation import BackTranslator

            return BackTranslator(texts, method)
        case "generation":
            from modeling.augmentation.generation import TextWriter

            return TextWriter(method.generating_model)
        case "tag-generation":
            from modeling.augmentation.tag_generation import generate_tagged

            return generate_tagged
    raise KeyError(key)


def _synonyms(task: Task, texts: Sequence[str], encoder: str) -> dict[str, list[str]]:
    from modeling.augmentation.synonyms import find_synonyms

    # A tagger's encoder puts all single words close together.
    reader = default_encoder("classify", texts) if task == "spans" else encoder
    return find_synonyms(Vocabulary(texts), reader)
