"""Crop each sentence to one branch of its dependency tree, or reorder the branches.

Şahin and Steedman 2018, "Data Augmentation via Dependency Tree Morphing for
Low-Resource Languages", arXiv:1903.09460.
"""

from collections.abc import Callable, Sequence

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Span, Token

from modeling.augmentation.catalog import AugmentationUnavailable
from modeling.augmentation.examples import Example
from modeling.encoders.catalog import count_languages

# By part of speech, since each language's parser names its relations differently.
# The root's other children, such as "not" and "has", stay with it.
BRANCHES = {"NOUN", "PROPN", "PRON", "NUM", "ADP", "VERB"}

Phrase = list[Token]
Morph = Callable[[Phrase, list[Phrase], np.random.Generator], Phrase]


def installed_parser(texts: Sequence[str]) -> Language:
    [(language, _)] = count_languages(texts).most_common(1)
    for name in sorted(spacy.util.get_installed_models()):
        if name.startswith(f"{language}_"):
            pipeline = spacy.load(name, exclude=["ner", "lemmatizer"])
            if pipeline.has_pipe("parser"):
                return pipeline
    example = "en_core_web_sm" if language == "en" else f"{language}_core_news_sm"
    raise AugmentationUnavailable(
        f"No spaCy parser is installed for the language of your texts ({language}). "
        f"Install one where the workers run, as in `python -m spacy download "
        f"{example}`, and restart them."
    )


def morph_trees(
    example: Example, rng: np.random.Generator, *, parser: Language
) -> Example:
    morph = crop if rng.random() < 0.5 else rotate
    sentences = [morphed(each, morph, rng) for each in parser(example.text).sents]
    return Example("".join(sentences), example.marks)


def morphed(sentence: Span, morph: Morph, rng: np.random.Generator) -> str:
    heads = [child for child in sentence.root.children if child.pos_ in BRANCHES]
    if len(heads) < 2:
        return sentence.text_with_ws
    stop = [sentence[-1]] if sentence[-1].pos_ == "PUNCT" else []
    branches = [[t for t in head.subtree if t not in stop] for head in heads]
    taken = {token for phrase in (*branches, stop) for token in phrase}
    trunk = [token for token in sentence if token not in taken]
    gap = " " if " " in sentence.text else ""
    text = _spell(morph(trunk, branches, rng), gap).rstrip()
    return text + "".join(token.text for token in stop) + sentence[-1].whitespace_


def crop(trunk: Phrase, branches: list[Phrase], rng: np.random.Generator) -> Phrase:
    return sorted(trunk + branches[rng.integers(len(branches))])


def rotate(trunk: Phrase, branches: list[Phrase], rng: np.random.Generator) -> Phrase:
    phrases = [trunk, *branches]
    return [token for n in rng.permutation(len(phrases)) for token in phrases[n]]


def _spell(tokens: Phrase, gap: str) -> str:
    """Tokens that are still neighbours keep their own spacing."""
    following = [token.i for token in tokens[1:]]
    return "".join(
        token.text + (token.whitespace_ if after == token.i + 1 else gap)
        for token, after in zip(tokens, [*following, None], strict=True)
    )
