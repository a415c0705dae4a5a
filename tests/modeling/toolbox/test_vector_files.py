import pickle

import numpy as np
import pytest

from modeling.errors import BadVectorFile
from modeling.learners import make_learner
from modeling.methods import Method
from modeling.toolbox import vector_files
from modeling.toolbox.vector_files import read_vector_file
from modeling.types import Mark
from tests.toy_corpus import LABELS, pool_of


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "words.vec").write_bytes(content)
        words, table = read_vector_file(path, wanted={"rain", "goal"})
        return dict(zip(words, table.tolist(), strict=True))

    return read


@pytest.mark.parametrize(
    "content",
    [
        b"2 2\nrain 1 0.5 \ngoal -2 1e1 \n",
        b"rain 1 0.5\n. . . 7 7\ngoal -2 10",
        b"\xef\xbb\xbf2 2\r\nRain\t1\t0.5\r\n\r\nrain 9 9\r\ngoal -2 10\r\n",
    ],
    ids=["fasttext", "glove", "windows"],
)
def test_each_usual_layout_reads_the_same(read, content):
    assert read(content) == {"rain": [1, 0.5], "goal": [-2, 10]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"rain": np.ones(2)}), "is not UTF-8 text"),
        (b"rain 1 2\ngoal 1\n", "line 2: numbers are missing"),
        (b"rain 1 nan\n", "line 1: numbers are missing"),
        (b"rain is private\n", "line 1: a value is not a number"),
        (b"pluie 1 2\n", "no vector for any word"),
        (b"", "no vector for any word"),
    ],
)
def test_a_bad_file_is_refused_without_being_quoted(read, content, message):
    with pytest.raises(BadVectorFile, match=message) as refusal:
        read(content)
    assert "private" not in str(refusal.value)


def test_of_the_rarer_words_only_the_pools_are_kept(read, monkeypatch):
    monkeypatch.setattr(vector_files, "COMMON_WORDS", 1)

    assert list(read(b"the 1\nzebra 2\ngoal 3\n")) == ["the", "goal"]


def test_a_files_vectors_carry_a_label_to_words_that_the_pool_lacks(tmp_path):
    (path := tmp_path / "words.vec").write_text(
        "rain 1 0\ndrizzle 0.9 0.1\ngoal 0 1\npenalty 0.1 0.9\n"
    )
    method = Method("fasttext", vector_file=str(path))
    learner = make_learner(
        "classify", pool_of(["Rain", "Goal"]), encoder=None, method=method
    )
    rain, goal = (Mark(label.id) for label in LABELS[:2])

    model = learner.fit(LABELS, {0: [rain], 1: [goal]}, seed=0)

    predictions = model.predict(pool_of(["A penalty", "Some drizzle"]))
    assert [each.marks for each in predictions] == [(goal,), (rain,)]
