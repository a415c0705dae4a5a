"""A worker's threads open and use language models side by side."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from transformers import AutoModelForMaskedLM

from modeling.augmentation.language_models import load_language_model
from modeling.pretraining.network import Network
from modeling.pretraining.small import start_small


@pytest.fixture
def folder(tmp_path):
    start_small(["the ship lies in the harbour"], tmp_path, seed=0)
    return tmp_path


def test_models_that_are_opened_at_once_keep_their_tied_weights(folder):
    with ThreadPoolExecutor(3) as threads:
        networks = list(threads.map(Network, [folder] * 18))

    for network in (*networks, Network(folder)):
        filler = network.filler
        assert (
            filler.get_output_embeddings().weight
            is filler.get_input_embeddings().weight
        )
        assert not network.has_new_head


def test_two_jobs_share_a_network_but_not_its_tokenizers_settings(folder):
    one, other = (
        load_language_model(str(folder), AutoModelForMaskedLM, "a test")
        for _ in range(2)
    )

    one.tokenizer.src_lang = "fra_Latn"

    assert one.network is other.network
    assert not hasattr(other.tokenizer, "src_lang")
