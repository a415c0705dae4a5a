"""Augmentations that run a real language model."""

import json

import numpy as np
import pytest
import sentencepiece
import transformers

from modeling.augmentation.assembly import make_augmenter
from modeling.augmentation.augmenter import Labelled
from modeling.augmentation.catalog import AugmentationUnavailable
from modeling.augmentation.examples import Example
from modeling.encoders.catalog import ENGLISH
from modeling.encoders.sentences import load_encoder
from modeling.methods import Method
from modeling.types import LabelText, Mark

TRANSLATOR = "google/flan-t5-small"
WRITER = "distilbert/distilgpt2"
LABELS = [LabelText(1, "weather"), LabelText(2, "football")]
WEATHER = ["It will rain all day.", "The wind is very cold.", "Snow falls in winter."]
FOOTBALL = [
    "The team won the match.",
    "He scored two goals.",
    "The coach left the club.",
]
EXAMPLES = [
    Example(text, (Mark(label),))
    for label, texts in enumerate([WEATHER, FOOTBALL], start=1)
    for text in texts
]


def augment(key, originals, *, labelled=None, **options):
    labelled = labelled or originals
    texts = [example.text for example in labelled]
    augmenter = make_augmenter(
        key, "classify", texts, encoder=None, method=Method(**options)
    )
    variants = augmenter(
        originals, Labelled(LABELS, labelled), np.random.default_rng(0)
    )
    return [variant.example for variant in variants]


def share_on_topic(examples):
    """How many are nearer to the real texts of their own label than of the other."""
    encode = load_encoder(ENGLISH).encode
    topics = np.stack([encode(texts).mean(axis=0) for texts in (WEATHER, FOOTBALL)])
    nearest = (encode([example.text for example in examples]) @ topics.T).argmax(axis=1)
    return np.mean(nearest + 1 == [example.marks[0].label for example in examples])


def moved(person, city):
    text = f"Last year {person} moved to {city} for work."
    spans = enumerate([person, city], start=1)
    marks = (Mark(n, text.index(s), text.index(s) + len(s)) for n, s in spans)
    return Example(text, tuple(marks))


def mentions(example):
    return [(label, example.text[start:end]) for label, start, end in example.spans]


def test_masked_words_are_filled_in_around_the_spans():
    original = moved("Anna Berg", "Oslo")

    filled = augment("masked-words", [original] * 6)

    assert len({example.text for example in filled} - {original.text}) >= 3
    assert all(mentions(example) == mentions(original) for example in filled)
    assert all(len(example.text.split()) == 9 for example in filled)
    assert filled == augment("masked-words", [original] * 6)


def test_back_translation_rewords_a_text_and_keeps_its_topic():
    options = {
        "translation_model": TRANSLATOR,
        "translation_languages": "English,German",
    }

    reworded = augment("back-translation", EXAMPLES * 2, **options)

    assert len(set(reworded) - set(EXAMPLES)) >= 3
    assert share_on_topic(reworded) >= 0.7


def untrained_translator(family, folder):
    """The files of a real translation model, at a size that is built in a moment."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WEATHER),
        model_prefix=folder / "pieces",
        model_type="char",
        minloglevel=2,
    )
    pieces, vocabulary = str(folder / "pieces.model"), folder / "pieces.json"
    ids = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "a": 4}
    vocabulary.write_text(json.dumps(ids))
    if family == "marian":
        tokenizer = transformers.MarianTokenizer(pieces, pieces, str(vocabulary))
    else:
        tokenizer = transformers.M2M100Tokenizer(str(vocabulary), pieces)
    tokenizer.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=120,
        d_model=16,
        encoder_layers=1,
        decoder_layers=1,
        pad_token_id=1,
        decoder_start_token_id=2,
        forced_eos_token_id=None,
    )
    network = transformers.AutoModelForSeq2SeqLM.from_config(config)
    # With random weights, it must be made to write the one letter that it has.
    network.generation_config.sequence_bias = [[[ids["a"]], 100.0]]
    network.save_pretrained(folder)
    return str(folder)


@pytest.mark.filterwarnings("ignore:Recommended")  # Marian's tokenizer needs no more.
def test_a_pair_of_bilingual_models_needs_no_languages(tmp_path):
    name = untrained_translator("marian", tmp_path)

    [back] = augment(
        "back-translation", EXAMPLES[:1], translation_model=f"{name},{name}"
    )

    assert set(back.text) == {"a"}


def test_a_multilingual_model_takes_its_own_language_codes(tmp_path):
    name = untrained_translator("m2m_100", tmp_path)

    def translate(languages):
        options = {"translation_model": name, "translation_languages": languages}
        return augment("back-translation", EXAMPLES[:1], **options)

    assert set(translate("en,fr")[0].text) == {"a"}
    with pytest.raises(AugmentationUnavailable, match="no language “French”"):
        translate("en,French")


def test_texts_that_are_not_english_need_their_language_named():
    french = [Example("Le colis n'est toujours pas arrivé chez moi ce matin.")]

    with pytest.raises(AugmentationUnavailable, match="needs two languages"):
        augment("back-translation", french)


def test_a_model_without_safetensors_is_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"")

    with pytest.raises(AugmentationUnavailable, match=r"writing texts.*safetensors"):
        augment("generation", EXAMPLES, generating_model=str(tmp_path))


def test_a_model_that_cannot_translate_is_refused():
    with pytest.raises(AugmentationUnavailable, match="cannot be used for translation"):
        augment(
            "back-translation",
            EXAMPLES,
            translation_model=ENGLISH,
            translation_languages="English,German",
        )


def test_a_language_model_writes_new_lines_for_a_label():
    written = augment("generation", EXAMPLES * 3, generating_model=WRITER)

    new = [example for example in set(written) - set(EXAMPLES) if example.text]
    assert len(new) >= 7
    assert not any("\n" in example.text for example in new)
    assert share_on_topic(new) > 0.55


def test_passages_are_generated_with_their_tags_in_place():
    people = ["Anna Berg", "Tom Reed", "Li Chen", "Eva Novak", "Omar Haddad"]
    cities = ["Oslo", "Lima", "Cairo", "New York", "Perth"]
    # Each person goes with most cities, so the model learns that any pair will do.
    real = [
        moved(person, city)
        for n, person in enumerate(people)
        for city in cities[:n] + cities[n + 1 :]
    ]

    written = augment("tag-generation", real * 10)

    new = set(written) - set(real)
    sound = {moved(person, city) for person in people for city in cities}
    assert new & sound
    assert sum(example in sound for example in written) >= 0.8 * len(written)
