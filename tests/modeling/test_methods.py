import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.methods import MODELS, PRESETS, UNLABELLED, Method


def some_of(keys):
    return st.lists(st.sampled_from(list(keys)), unique=True).map(tuple)


@given(
    st.builds(
        Method,
        st.sampled_from(list(MODELS)),
        some_of(UNLABELLED),
        some_of(AUGMENTATIONS),
        vector_file=st.sampled_from(["", "/my words/c++=1.vec"]),
        translation_model=st.sampled_from(["", "there/model@1,back/model"]),
    )
)
def test_a_method_survives_both_of_its_forms(method):
    assert Method.parse(str(method)) == method
    assert Method.from_json(json.loads(json.dumps(method.to_json()))) == method


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_read_by_its_name_and_serves_both_kinds_of_classifying(name):
    assert Method.parse(name) == PRESETS[name]
    PRESETS[name].check("classify")
    PRESETS[name].check("multilabel")


@pytest.mark.parametrize(
    ("text", "task", "message"),
    [
        ("fastext", "classify", "“fastext” is no method. Choose from: .*fasttext"),
        ("head+bert", "classify", "“bert” is no method"),
        ("bert", "spans", "Fine-tuned BERT does not serve projects with spans"),
        ("fasttext+pi", "classify", "Pi model needs a neural model"),
        ("head+vector_file=a.vec", "classify", "Only the FastText model"),
    ],
)
def test_a_method_that_does_not_fit_is_refused_with_the_cause(text, task, message):
    with pytest.raises(ValueError, match=message):
        Method.parse(text).check(task)


@pytest.mark.parametrize(
    "stored",
    [[], {"model": 1}, {"model": "x"}, {"unlabelled": "pi"}, {"colour": "red"}],
)
def test_json_that_is_no_method_is_refused(stored):
    with pytest.raises(ValueError, match=r"method|model"):
        Method.from_json(stored)
