import pytest

from annotator.samples import messages
from modeling.pretraining import small
from tests.factories import answer, make_project, make_user

LABELS = list(messages.LABELS)


@pytest.fixture
def lead(db):
    return make_user()


@pytest.fixture
def inbox(lead):
    """The demo's messages, the first 24 labelled. Their labels take turns."""
    project = make_project(messages.texts(), labels=LABELS, lead=lead)
    for place, passage in enumerate(project.passages.order_by("pk")[:24]):
        answer(passage, lead, LABELS[place % 4])
    return project


@pytest.fixture
def tiny(monkeypatch):
    """An encoder that is pretrained from scratch is as small as can be."""
    monkeypatch.setattr(small, "WIDTH", 48)
    monkeypatch.setattr(small, "LAYERS", 1)
