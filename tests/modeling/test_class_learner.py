"""The learner's contract, on the awkward pools and answers that projects have."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.encoders.catalog import ENGLISH
from modeling.encoders.sentences import load_encoder
from modeling.learners import load_model, make_learner
from modeling.loop import run_round
from modeling.types import LabelText, Mark, Passage, Pool

RAIN, GOALS, BREAD = 907, 3, -41
TEXTS = [
    "Heavy rain and wind are forecast for tomorrow",
    "The striker scored two goals in the match",
    "Knead the dough and bake the bread for an hour",
    "More rain and a cold wind by the weekend",
    "Three late goals decided the match",
    "Let the dough rise before you bake the bread",
]
TRUTH = [RAIN, GOALS, BREAD] * 2
UNNAMED = [LabelText(label) for label in TRUTH[:3]]
NAMED = [
    LabelText(RAIN, "weather"),
    LabelText(GOALS, "football"),
    LabelText(BREAD, "baking"),
]

either_encoder = pytest.mark.parametrize(
    "encoder", [None, ENGLISH], ids=["words", "encoder"]
)
either_task = pytest.mark.parametrize("task", ["classify", "multilabel"])


def pool_of(texts, encoder=None):
    vectors = load_encoder(encoder).encode(texts) if encoder else None
    return Pool([Passage(text, 0, len(text)) for text in texts], vectors)


def fit(texts, labels, answers, *, task="classify", encoder=None):
    learner = make_learner(task, pool_of(texts, encoder), encoder=encoder)
    marks = {row: [Mark(label) for label in given] for row, given in answers.items()}
    return learner.fit(labels, marks, seed=0)


def predicted(model, texts):
    return [
        {mark.label for mark in each.marks} for each in model.predict(pool_of(texts))
    ]


@either_task
@either_encoder
def test_one_example_a_label_is_enough_to_learn_from(task, encoder):
    answers = {0: [RAIN], 1: [GOALS], 2: [BREAD]}

    model = fit(TEXTS, UNNAMED, answers, task=task, encoder=encoder)

    best = [each.guesses[0].mark.label for each in model.predict(pool_of(TEXTS))]
    assert best == TRUTH


def test_names_alone_give_a_start():
    model = fit(TEXTS, NAMED, {}, encoder=ENGLISH)

    assert predicted(model, TEXTS) == [{label} for label in TRUTH]


def test_a_description_stands_in_for_a_name_that_means_nothing():
    labels = [LabelText(label.id, f"C{label.id}", label.name) for label in NAMED]

    model = fit(TEXTS, labels, {}, encoder=ENGLISH)

    assert predicted(model, TEXTS) == [{label} for label in TRUTH]


def test_names_that_are_codes_give_no_start():
    labels = [LabelText(label, f"class_{abs(label)}") for label in TRUTH[:3]]

    assert fit(TEXTS, labels, {}, encoder=ENGLISH) is None


@either_encoder
def test_one_class_gives_no_model(encoder):
    assert fit(TEXTS, UNNAMED, {0: [RAIN], 3: [RAIN]}, encoder=encoder) is None


def test_a_label_with_no_example_and_no_name_is_never_guessed():
    model = fit(TEXTS, UNNAMED, {0: [RAIN], 1: [GOALS]})

    guessed = {
        g.mark.label for each in model.predict(pool_of(TEXTS)) for g in each.guesses
    }
    assert guessed == {RAIN, GOALS}


@either_encoder
def test_no_label_applies_is_learned_as_an_outcome(encoder):
    model = fit(TEXTS, UNNAMED[:2], {0: [RAIN], 1: [GOALS], 2: []}, encoder=encoder)

    assert predicted(model, TEXTS[3:]) == [{RAIN}, {GOALS}, set()]


def test_an_answer_whose_label_was_deleted_is_not_taken_for_no_label():
    model = fit(TEXTS, UNNAMED[:2], {0: [RAIN], 1: [GOALS], 2: [BREAD]})

    assert all(predicted(model, TEXTS))


@either_encoder
def test_a_label_that_every_item_has_or_none_has_does_not_stop_the_rest(encoder):
    everywhere, nowhere = 1, 2
    labels = [LabelText(everywhere), LabelText(nowhere), LabelText(RAIN)]
    answers = {row: [everywhere] for row in range(6)} | {
        row: [everywhere, RAIN] for row in (0, 3)
    }

    model = fit(TEXTS, labels, answers, task="multilabel", encoder=encoder)

    texts = ["Rain and wind tomorrow", "Bake the bread", "Something else entirely"]
    assert predicted(model, texts) == [{everywhere, RAIN}, {everywhere}, {everywhere}]


def test_a_script_without_spaces_is_learned_from_its_characters():
    texts = ["快递还没有到", "我想申请退款", "请问快递到哪里了", "退款什么时候到账"]

    model = fit(texts, UNNAMED[:2], {0: [RAIN], 1: [GOALS]})

    assert predicted(model, texts[2:]) == [{RAIN}, {GOALS}]


def test_copies_of_a_text_wait_until_the_others_are_queued():
    texts = [TEXTS[0]] * 20 + TEXTS[1:]
    learner = make_learner("classify", pool_of(texts), encoder=None)

    queue = learner.choose(None, {}, np.arange(len(texts)), count=6, seed=0)

    assert {texts[row] for row in queue} == set(TEXTS)


@either_task
@either_encoder
def test_a_saved_model_predicts_the_same_once_loaded(task, encoder, tmp_path):
    texts = [f"{text}, number {number}" for number in range(12) for text in TEXTS]
    model = fit(
        texts, NAMED, {0: [RAIN], 1: [GOALS], 2: []}, task=task, encoder=encoder
    )

    model.save(tmp_path)

    assert load_model(tmp_path).predict(pool_of(TEXTS)) == model.predict(pool_of(TEXTS))
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".safetensors"}


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    task=st.sampled_from(["classify", "multilabel"]),
    items=st.lists(
        st.tuples(
            st.sampled_from(["", "...", "a", "退款", *TEXTS]) | st.text(max_size=12),
            st.none() | st.lists(st.sampled_from(TRUTH), max_size=1),
        ),
        max_size=30,
    ),
    labels=st.lists(
        st.sampled_from([*NAMED[:2], LabelText(BREAD, "bread")]), unique=True
    ),
    count=st.integers(0, 40),
)
def test_any_small_project_gets_a_queue_and_sound_guesses(task, items, labels, count):
    pool = pool_of([text for text, _ in items])
    answers = {
        row: [Mark(label) for label in given]
        for row, (_, given) in enumerate(items)
        if given is not None
    }
    candidates = np.array([row for row in range(len(items)) if row not in answers], int)

    model, queue = run_round(
        make_learner(task, pool, encoder=None),
        labels,
        answers,
        candidates,
        count=count,
        seed=0,
    )

    assert len(set(queue)) == len(queue) == min(count, len(candidates))
    assert set(queue) <= set(candidates)
    for marks, guesses in model.predict(pool) if model else ():
        confidences = [guess.confidence for guess in guesses]
        assert confidences == sorted(confidences, reverse=True)
        assert all(0 <= confidence <= 1 for confidence in confidences)
        assert set(marks) <= {guess.mark for guess in guesses}
        assert {guess.mark.label for guess in guesses} <= {label.id for label in labels}
