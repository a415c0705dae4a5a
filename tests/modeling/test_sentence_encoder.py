import shutil

import numpy as np
import pytest
import torch

from modeling.encoders.catalog import ENGLISH, MULTILINGUAL, default_encoder
from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.encoders.precision import quantize
from modeling.encoders.sentences import SentenceEncoder, load_encoder
from modeling.errors import EncoderUnavailable

TEXTS = ["My card has not arrived", "", "How do I close my account? " * 9]


@pytest.fixture(scope="module")
def exact():
    return SentenceEncoder(encoder_folder(ENGLISH)).encode(TEXTS)


@pytest.mark.parametrize(
    ("texts", "language", "expected"),
    [
        (["MY CARD HAS NOT ARRIVED YET", "How do I close my account?"], "", ENGLISH),
        (["O meu cartão ainda não chegou"], "", MULTILINGUAL),
        (["My card has not arrived yet", "Meine Karte ist nicht da"], "", MULTILINGUAL),
        (["快递还没有到"], "", MULTILINGUAL),
        (["快递还没有到"], "en", ENGLISH),
        (["My card has not arrived yet"], "de", MULTILINGUAL),
    ],
)
def test_the_language_picks_the_encoder(texts, language, expected):
    assert default_encoder("classify", texts, language) == expected


def test_the_fast_path_keeps_the_vectors(exact):
    assert (load_encoder(ENGLISH).encode(TEXTS) * exact).sum(axis=1).min() > 0.97


@pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="needs an x86 CPU")
def test_eight_bit_integers_keep_the_vectors(exact):
    encoder = SentenceEncoder(encoder_folder(ENGLISH))
    quantize(encoder.network)

    assert (encoder.encode(TEXTS) * exact).sum(axis=1).mean() > 0.985


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder(ENGLISH)

    alone = np.vstack([encoder.encode([text]) for text in TEXTS])

    assert (alone * encoder.encode(TEXTS)).sum(axis=1).min() > 0.99


def test_the_end_of_a_long_text_is_read():
    start = "The committee met and approved the minutes. " * 70
    endings = [
        "Bake the bread in a hot oven. " * 20,
        "The striker scored a goal. " * 20,
    ]

    long = load_encoder(ENGLISH).encode([start + ending for ending in endings])
    topics = load_encoder(ENGLISH).encode(["baking", "football"])

    assert (topics @ long.T).argmax(axis=1).tolist() == [0, 1]
    assert long[0] @ long[1] < 0.98


def test_weights_that_are_not_safetensors_are_refused(tmp_path):
    copy_encoder(encoder_folder(ENGLISH), tmp_path, weights=False)
    (tmp_path / "pytorch_model.bin").write_bytes(b"a pickle")

    with pytest.raises(EncoderUnavailable, match=r"no model\.safetensors"):
        load_encoder(str(tmp_path))


def test_damaged_weights_are_refused_with_the_folder_named(tmp_path):
    shutil.copy(encoder_folder(ENGLISH) / "config.json", tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")

    with pytest.raises(EncoderUnavailable, match=f"{tmp_path.name} cannot be opened"):
        load_encoder(str(tmp_path))


def test_offline_a_cached_encoder_opens_and_another_is_refused(monkeypatch):
    folder = encoder_folder(ENGLISH)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    assert encoder_folder(ENGLISH) == folder
    with pytest.raises(EncoderUnavailable, match="cannot be downloaded"):
        load_encoder("handful/not-cached")
