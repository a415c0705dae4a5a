from dataclasses import replace

import pytest

from modeling.toolbox.designs import DESIGNS
from modeling.toolbox.models import fasttext
from tests.toy_corpus import write_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def train_for(monkeypatch):
    def set_steps(steps):
        for key, design in DESIGNS.items():
            if design.schedule:
                schedule = replace(
                    design.schedule,
                    least_steps=steps,
                    labelled_batch=16,
                    unlabelled_batch=16,
                )
                monkeypatch.setitem(DESIGNS, key, replace(design, schedule=schedule))

    monkeypatch.setattr(fasttext, "WIDTH", 16)
    return set_steps
