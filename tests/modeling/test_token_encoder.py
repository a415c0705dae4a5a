import pytest
import regex
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling.encoders import tokens
from modeling.encoders.catalog import ENGLISH
from modeling.encoders.files import encoder_folder
from modeling.encoders.tokens import TokenEncoder, load_token_encoder
from modeling.types import Passage
from modeling.words import find_tokens, grapheme_end, grapheme_start


def encode(text, start=0, end=None):
    passage = Passage(text, start, len(text) if end is None else end)
    return load_token_encoder(ENGLISH).encode([passage])[0].float()


def likeness(first, second):
    return torch.cosine_similarity(first, second).min().item()


@given(st.text(st.sampled_from("ab1 .\n\r字서é\u0301\u200d🇪👩🏽ीक")))
def test_tokens_are_whole_graphemes_and_leave_out_only_white_space(text):
    graphemes = regex.findall(r"\X", text)
    kept = [
        g
        for start, end in find_tokens(text)
        for g in regex.findall(r"\X", text[start:end])
    ]
    assert kept == [grapheme for grapheme in graphemes if not grapheme[0].isspace()]


@given(st.text(st.sampled_from("a \n\r\u0301\u200d🇪👩🏽ीक्")))
def test_any_position_moves_to_the_nearest_edges_of_its_grapheme(text):
    edges = [0, *(grapheme.end() for grapheme in regex.finditer(r"\X", text))]
    for position in range(len(text) + 1):
        assert grapheme_start(text, position) == max(e for e in edges if e <= position)
        assert grapheme_end(text, position) == min(e for e in edges if e >= position)


def test_a_passage_longer_than_the_encoder_s_window_is_read_to_its_end():
    vectors = encode("word " * 1000 + "Paris")
    assert len(vectors) == 1001
    assert vectors.norm(dim=1).min() > 0
    assert likeness(vectors[-1:], encode("word " * 1000 + "seven")[-1:]) < 0.8


def test_the_text_beyond_a_passage_s_edges_shapes_its_vectors():
    river, money = (encode(f"{word} bank", 6) for word in ("river", "money"))
    assert len(river) == 1
    assert likeness(river, money) < 0.98


def test_line_wraps_and_unicode_form_do_not_change_the_vectors():
    assert likeness(encode("Évry is near"), encode("E\u0301vry  is\r\nnear")) > 0.999


@pytest.mark.parametrize("text", ["", "  ", "\x00\u200b"])
def test_text_with_no_word_pieces_is_encoded(text):
    vectors = encode(text)
    assert len(vectors) == len(find_tokens(text))
    assert vectors.isfinite().all()


def test_the_cache_keeps_what_was_used_last_and_stays_bounded(monkeypatch):
    monkeypatch.setattr(tokens, "CACHED_TOKENS", 4)
    encoder = TokenEncoder(encoder_folder(ENGLISH))
    used, unused, new = (Passage(text, 0, 3) for text in ("a b", "c d", "e f"))
    first = encoder.encode([used, unused])

    encoder.encode([used, new])

    again = encoder.encode([used, unused])
    assert again[0] is first[0]
    assert again[1] is not first[1]
