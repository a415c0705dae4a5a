import pytest

from modeling.classifiers import encoder_training, fine_tuning
from modeling.encoders.catalog import ENGLISH
from modeling.encoders.sentences import load_encoder
from modeling.learners import fine_tune
from modeling.types import LabelText, Mark, Passage, Pool, Verdict

TEXTS = [f"{topic} on day {day}" for day in range(40) for topic in ("Rain", "Goals")]
POOL = Pool([Passage(text, 0, len(text)) for text in TEXTS])
LABELS = [LabelText(0), LabelText(1)]


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(encoder_training, "MOST_STEPS", 3)


def tune(folder, answered, task="classify"):
    answers = {row: [Mark(row % 2)] for row in range(answered)}
    return fine_tune(
        task, POOL, LABELS, answers, encoder=ENGLISH, folder=folder, seed=0
    )


def test_an_encoder_that_is_no_better_leaves_nothing_behind(tmp_path):
    assert tune(tmp_path, 80) == Verdict(better=False, before=1.0, after=1.0)
    assert not list(tmp_path.iterdir())


def test_too_few_answers_to_validate_on_adopt_nothing(tmp_path):
    assert not tune(tmp_path, 10).better
    assert not list(tmp_path.iterdir())


def test_a_better_encoder_is_left_where_it_can_be_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "judge", lambda *_: Verdict(True, 0.5, 0.9))

    tune(tmp_path, 80, task="multilabel")

    before, after = (
        load_encoder(name).encode(TEXTS) for name in (ENGLISH, str(tmp_path))
    )
    assert 0.5 < (before * after).sum(axis=1).min() < 0.999
