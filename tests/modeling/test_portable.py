import json
import shutil

import pytest

import modeling
from modeling.encoders.catalog import ENGLISH
from modeling.errors import NotAModel
from modeling.learners import make_learner
from modeling.portable import bundle, predict_texts
from modeling.types import LabelText, Mark, Passage, Pool

TEXTS = ["Rain and wind tomorrow", "Two goals in the match", "Bake the bread"]
NAMES = {5: "weather", 2: "football", 9: "baking"}


def trained(task, encoder=None):
    pool = Pool([Passage(text, 0, len(text)) for text in TEXTS])
    answers = {row: [Mark(label)] for row, label in enumerate(NAMES)}
    labels = [LabelText(*label) for label in NAMES.items()]
    return make_learner(task, pool, encoder=encoder).fit(labels, answers, seed=0)


def test_a_bundle_predicts_wherever_it_is_moved_under_the_current_names(tmp_path):
    (saved := tmp_path / "saved").mkdir()
    trained("classify", ENGLISH).save(saved)
    bundle(saved, tmp_path / "bundle", label_names=NAMES | {5: "forecast"})
    moved = shutil.move(tmp_path / "bundle", tmp_path / "moved")

    model = modeling.load(moved)
    [row] = model.predict(["A storm is coming"])

    assert (row["text"], row["labels"]) == ("A storm is coming", ["forecast"])
    assert 1 / 3 < row["confidence"] <= 1
    assert model.model.encoder == str(moved / "encoder")
    assert model.predict([]) == []


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_a_deleted_label_is_never_predicted(task):
    remaining = {2: "football", 9: "baking"}

    rows = predict_texts(trained(task), task, TEXTS, remaining)

    assert "weather" not in rows[0]["labels"]
    assert [row["labels"] for row in rows[1:]] == [["football"], ["baking"]]


def test_a_folder_of_a_later_format_or_of_no_model_is_refused(tmp_path):
    with pytest.raises(NotAModel, match=r"no readable model\.json"):
        modeling.load(tmp_path)

    (tmp_path / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(NotAModel, match="not in format 1"):
        modeling.load(tmp_path)
