from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from modeling.encoders.catalog import ENGLISH
from modeling.encoders.sentences import load_encoder
from modeling.encoders.tokens import load_token_encoder
from modeling.pretraining import corpus, small
from modeling.pretraining.corpus import Corpus, TooLittleText
from modeling.pretraining.training import Pretrainer
from modeling.types import Passage

TOPICS = [
    ["ship", "harbour", "anchor", "sailor"],
    ["oven", "flour", "butter", "baker"],
    ["goat", "sheep", "barn", "farmer"],
    ["train", "rail", "ticket", "driver"],
    ["piano", "violin", "song", "singer"],
    ["rain", "cloud", "storm", "wind"],
]


def stories(count):
    """Two sentences on one topic, so that a false second one can be told."""
    random = Random(0)
    return [
        "The {} {} {}. A {} {} {}.".format(*random.choices(TOPICS[number % 6], k=6))
        for number in range(count)
    ]


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    monkeypatch.setattr(small, "WIDTH", 48)
    monkeypatch.setattr(small, "LAYERS", 1)
    monkeypatch.setattr(corpus, "MOST_IN_A_BATCH", 32)


def finish(trainer):
    while not trainer.is_done:
        trainer.take_step()
    return trainer


def test_a_new_model_learns_hidden_words_and_what_comes_next(tmp_path):
    texts = Corpus.of(stories(2500))
    trainer = Pretrainer.begin(texts, None, tmp_path, next_sentence=True, steps=250)
    before = trainer.measure()

    after = finish(trainer).measure()

    assert before.masked_words < 0.1
    assert after.masked_words > 0.3
    assert before.next_sentence < 0.65
    assert after.next_sentence > 0.7


def test_a_sentence_encoder_goes_on_learning_and_still_encodes(tmp_path):
    trainer = Pretrainer.begin(Corpus.of(stories(300)), ENGLISH, tmp_path, steps=12)
    before = trainer.measure()

    finish(trainer).save_encoder(tmp_path / "result")

    assert trainer.has_new_head
    assert before.next_sentence is None
    assert trainer.measure().masked_words > before.masked_words + 0.1
    ship, boat, cake = load_encoder(str(tmp_path / "result")).encode(
        ["The ship sailed.", "A boat left the port.", "She baked a cake."]
    )
    assert ship @ boat > ship @ cake


def test_resuming_gives_the_very_weights_of_a_run_that_never_stopped(tmp_path):
    texts = Corpus.of(stories(100))

    def begin(name):
        return Pretrainer.begin(
            texts, None, tmp_path / name, next_sentence=True, steps=9
        )

    finish(begin("a")).save_encoder(tmp_path / "whole")
    stopped = begin("b")
    for _ in range(5):
        stopped.take_step()
    stopped.save_checkpoint(tmp_path / "checkpoint")
    resumed = Pretrainer.resume(tmp_path / "checkpoint", texts)
    assert resumed.step == 5
    finish(resumed).save_encoder(tmp_path / "resumed")

    whole, again = (
        load_file(tmp_path / name / "model.safetensors")
        for name in ["whole", "resumed"]
    )
    np.testing.assert_equal(whole, again)
    kept = {path.suffix for path in (tmp_path / "checkpoint").rglob("*.*")}
    assert kept == {".json", ".safetensors"}


def test_a_new_model_reads_any_script_as_texts_and_as_tokens(tmp_path):
    trainer = Pretrainer.begin(Corpus.of(stories(40)), None, tmp_path / "a", steps=1)
    finish(trainer).save_encoder(tmp_path / "result")
    name, text = str(tmp_path / "result"), "The ship left Ålesund للميناء"

    first, second = load_encoder(name).encode(["快递还没有到", "我想申请退款" * 200])
    [tokens] = load_token_encoder(name).encode([Passage(text, 0, len(text))])

    assert not np.allclose(first, second)
    assert len(tokens) == 5
    assert tokens.abs().sum(dim=1).all()


@given(st.lists(st.text(), max_size=20))
def test_no_held_out_text_is_trained_on_in_any_spelling(extra):
    texts = [*stories(40), *extra]
    split = Corpus.of([*texts, *(text.upper() for text in stories(40))])

    training, held_out = (
        {" ".join(chunk).lower() for batch in side for chunk in batch}
        for side in (split.training, split.held_out)
    )

    assert held_out
    assert not training & held_out


def test_a_text_with_no_full_stop_is_cut_and_none_of_it_is_lost():
    words = [f"word{number}" for number in range(3000)]
    split = Corpus.of([" ".join(words)])

    chunks = [" ".join(c) for batch in split.training + split.held_out for c in batch]

    assert max(map(len, chunks)) <= corpus.CHUNK_CHARACTERS
    assert sorted(" ".join(chunks).split()) == sorted(words)


def test_copies_of_one_text_are_too_little():
    with pytest.raises(TooLittleText, match="there are 1"):
        Corpus.of(["The same."] * 100)
