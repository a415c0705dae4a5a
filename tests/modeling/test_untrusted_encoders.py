"""A model that a user names never runs its own code, and no pickle of it is opened."""

import json
from contextlib import suppress

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from modeling.encoders.files import encoder_folder
from modeling.encoders.opening import open_encoder
from modeling.errors import EncoderUnavailable


@pytest.fixture
def folder(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    BertTokenizer(vocab={p: n for n, p in enumerate(pieces)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    network = BertModel(BertConfig(vocab_size=5, num_hidden_layers=1, **sizes))
    network.save_pretrained(tmp_path)
    open_encoder(tmp_path)
    for name in "pytorch_model.bin", "adapter_model.bin":
        torch.save(network.state_dict(), tmp_path / name)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    return tmp_path


@pytest.fixture
def unpickled(monkeypatch):
    opened = []
    monkeypatch.setattr(torch, "load", lambda file, **_: opened.append(file) or {})
    return opened


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def try_to_open(folder):
    with suppress(EncoderUnavailable):
        open_encoder(encoder_folder(str(folder)))


@pytest.mark.parametrize("model_type", ["bert", "its-own"])
def test_its_code_is_not_run(folder, model_type):
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    change(folder / "config.json", model_type=model_type, auto_map=classes)
    tokenizers = {"AutoTokenizer": ["own.Slow", "own.Fast"]}
    change(folder / "tokenizer_config.json", auto_map=tokenizers)

    try_to_open(folder)

    assert not (folder / "ran").exists()


@pytest.mark.parametrize("name", ["pytorch_model.bin", "adapter_model.bin"])
def test_its_settings_cannot_name_a_pickle(folder, unpickled, name):
    change(folder / "config.json", transformers_weights=name)

    try_to_open(folder)

    assert unpickled == []


def test_its_index_cannot_name_a_pickle(folder, unpickled):
    (folder / "model.safetensors").rename(folder / "model-1.safetensors")
    index = {"metadata": {}, "weight_map": {"pooler.dense.bias": "pytorch_model.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))

    try_to_open(folder)

    assert unpickled == []
