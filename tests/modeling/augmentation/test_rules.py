"""Augmentations by rule do their job, and keep labels and offsets true."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from modeling.augmentation import trees
from modeling.augmentation.assembly import make_augmenter
from modeling.augmentation.augmenter import Labelled
from modeling.augmentation.catalog import AugmentationUnavailable
from modeling.augmentation.eda import edit_easily
from modeling.augmentation.examples import Example, words_of
from modeling.augmentation.gender import swap_gender
from modeling.augmentation.interpolation import mixup, move_features
from modeling.augmentation.splicing import splice
from modeling.augmentation.synonyms import find_synonyms
from modeling.augmentation.tag_generation import END, linearise, read_back
from modeling.augmentation.tfidf import TfidfReplacer
from modeling.augmentation.vocabulary import Vocabulary
from modeling.encoders.catalog import ENGLISH
from modeling.methods import Method
from modeling.types import Mark, Passage

PIECES = ["he", "her", "the", "Big", "e\u0301te\u0301", "北京", "عمان", "👩🏽‍🔬", "12"]
PIECES += [" ", " ", " ", "  ", "\r\n", ",", "."]
SYNONYMS = {"big": ["enormous"], "the": ["a"], "北": ["南"]}
ALTERATIONS = {
    "eda": partial(edit_easily, synonyms=SYNONYMS),
    "tfidf": TfidfReplacer(["the cat", "the big dog", "he ran"]).alter,
    "gender": lambda example, rng: swap_gender(example),
}

stretches = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
seeds = st.integers(0, 1000).map(np.random.default_rng)


@st.composite
def tagged(draw):
    """Spans may touch each other, and start or end inside a word."""
    text, marks = "", []
    for stretch, label in draw(st.lists(st.tuples(stretches, st.integers(0, 3)))):
        if label % 2:
            marks.append(Mark(label, len(text), len(text + stretch)))
        text += stretch
    return Example(text, tuple(marks))


def mentions(example):
    return [(label, example.text[start:end]) for label, start, end in example.spans]


def outcomes(alter, text, draws=60):
    rng = np.random.default_rng(0)
    return {alter(Example(text), rng).text for _ in range(draws)}


def augment(key, texts):
    augmenter = make_augmenter(key, "classify", texts, encoder=None, method=Method())
    examples = [Example(text, (Mark(7),)) for text in texts]
    variants = augmenter(examples, Labelled([], examples), np.random.default_rng(0))
    return [variant.example for variant in variants]


@pytest.mark.parametrize("key", ALTERATIONS)
@given(example=tagged(), rng=seeds)
def test_every_span_keeps_its_label_and_text(key, example, rng):
    assert mentions(ALTERATIONS[key](example, rng)) == mentions(example)


@given(first=tagged(), second=tagged(), rng=seeds)
def test_a_splice_holds_the_first_spans_of_one_and_the_last_of_the_other(
    first, second, rng
):
    found, heads, tails = map(mentions, (splice(first, second, rng), first, second))

    joins = range(len(found) + 1)
    assert any(
        found == heads[:join] + tails[len(tails) - len(found) + join :]
        for join in joins
    )


@given(example=tagged(), characters=st.integers(0, 40))
def test_an_opening_cuts_no_span(example, characters):
    opening = example.opening(characters)

    assert len(opening.text) <= characters
    assert mentions(opening) == mentions(example)[: len(opening.marks)]


def test_a_passages_marks_are_counted_from_its_own_start():
    passage = Passage("Go home. Oslo is far.", 9, 21)

    assert mentions(Example.of(passage, [Mark(1, 9, 13)])) == [(1, "Oslo")]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["New York", "北京", "12"]), st.booleans())))
def test_a_passage_is_read_back_from_its_linearised_tags(parts):
    text, marks = "In", []
    for phrase, is_span in parts:
        text += f" {phrase}"
        marks += [Mark(4, len(text) - len(phrase), len(text))] * is_span
    example = Example(text, tuple(marks))

    assert read_back([*linearise(example), END]) == example


def test_easy_edits_replace_insert_swap_and_delete():
    assert outcomes(ALTERATIONS["eda"], "Big dog barks", 200) >= {
        "Enormous dog barks",
        "Big Enormous dog barks",
        "barks dog Big",
        "Big barks",
    }


def test_text_without_spaces_gains_none():
    assert not any(" " in text for text in outcomes(ALTERATIONS["eda"], "我住在北京"))


def test_synonyms_are_the_pools_words_that_mean_the_same():
    words = ["buy", "purchase", "car", "vehicle", "rain", "cheese", "violin", "seven"]

    synonyms = find_synonyms(Vocabulary([*words, *["the"] * 8]), ENGLISH)

    assert (synonyms["buy"], synonyms["car"]) == (["purchase"], ["vehicle"])
    assert not {"the", "cheese"} & set(synonyms)


def test_tfidf_replacement_spares_the_keyword():
    pool = [f"where is my {thing}" for thing in ("parcel", "refund", "card", "key")]

    texts = outcomes(TfidfReplacer(pool).alter, "where is my parcel")

    assert len(texts) > 3
    assert all(text.endswith(" parcel") for text in texts)


def test_dropping_leaves_some_of_the_words_and_the_label():
    text = " ".join(f"Sentence {letter} has several words." for letter in "abcdefghij")

    [dropped] = augment("dropping", [text])

    assert Counter() < Counter(words_of(dropped.text)) < Counter(words_of(text))
    assert dropped.marks == (Mark(7),)


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("She gave her book to HIS brother.", "He gave his book to HER sister."),
        ("Ask her about the theme; it is his.", "Ask him about the theme; it is hers."),
        ("The man lost her own key", "The woman lost his own key"),
    ],
)
def test_gendered_words_are_swapped(text, swapped):
    assert swap_gender(Example(text)).text == swapped


def test_other_languages_have_no_words_swapped():
    texts = ["Los paquetes son muy grandes y todavía no he recibido ninguno."]

    assert [example.text for example in augment("gender", texts)] == texts


def test_splicing_joins_texts_with_one_label():
    first, _ = augment("splicing", ["a b c d e f", "u v w x y z"])

    assert first.text.startswith("a b ") and first.text.endswith(" y z")
    assert first.marks == (Mark(7),)


def parsed(text=None):
    return Doc(
        Vocab(),
        words=["Dogs", "did", "n't", "bite", "the", "postman", "."],
        spaces=[True, False, True, True, True, False, False],
        heads=[3, 3, 3, 3, 5, 3, 3],
        deps=["nsubj", "aux", "neg", "ROOT", "det", "dobj", "punct"],
        pos=["NOUN", "AUX", "PART", "VERB", "DET", "NOUN", "PUNCT"],
    )


def test_a_tree_is_cropped_or_rotated_and_keeps_its_negation():
    cropped = {"Dogs didn't bite.", "didn't bite the postman."}

    texts = outcomes(partial(trees.morph_trees, parser=parsed), parsed().text, 200)

    assert texts > cropped | {"the postman didn't bite Dogs."}
    assert len(texts - cropped) == 6  # The orders of three phrases.


def test_without_a_parser_the_message_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr("spacy.util.get_installed_models", lambda: ["en_core_web_sm"])
    texts = ["Tämä on suomenkielinen lause, jolle ei ole asennettu jäsennintä."]

    with pytest.raises(AugmentationUnavailable, match="spacy download fi_core_news_sm"):
        augment("tree", texts)


def test_mixup_blends_embeddings_and_labels_alike():
    identity = torch.eye(20)

    embeddings, targets = mixup(identity, identity, torch.Generator().manual_seed(0))

    assert torch.equal(embeddings, targets)
    assert torch.allclose(targets.sum(dim=1), torch.ones(20))
    assert 0.5 <= targets.diagonal().min() < 0.9


def test_a_move_is_a_difference_within_one_class():
    targets = torch.eye(4).repeat(3, 1)

    moved, kept = move_features(
        torch.eye(12), targets, torch.Generator().manual_seed(0)
    )

    assert torch.equal(kept, targets)
    assert torch.equal(moved @ targets, targets)
    assert (moved != torch.eye(12)).any(dim=1).all()
