"""How extra examples are made for a pool, and reach each kind of model."""

from collections import Counter

import numpy as np
import pytest
import torch

from annotator.samples import messages
from modeling.augmentation import learner as augmented
from modeling.augmentation import supply
from modeling.augmentation.augmenter import Variant
from modeling.augmentation.examples import Example
from modeling.augmentation.extras import Extras
from modeling.augmentation.preview import Previewer, novelty
from modeling.augmentation.top_up import MOST_COPIES, plan_copies
from modeling.encoders.catalog import ENGLISH
from modeling.encoders.sentences import load_encoder
from modeling.learners import load_model, make_learner
from modeling.loop import run_round
from modeling.methods import Method
from modeling.types import LabelText, Mark, Passage, Pool

TEXTS = list(messages.texts())
LABELS = [LabelText(label) for label in range(4)]
TRUTH = {row: [Mark(row % 4)] for row in range(len(TEXTS))}  # The labels take turns.


def first(count):
    return {row: TRUTH[row] for row in range(count)}


def pool_of(texts, encoder=None):
    vectors = load_encoder(encoder).encode(texts) if encoder else None
    return Pool([Passage(text, 0, len(text)) for text in texts], vectors)


def learner_of(method, *, task="classify", texts=TEXTS, encoder=None):
    pool = pool_of(texts, encoder)
    return make_learner(task, pool, encoder=encoder, method=Method.parse(method))


def texts_of(extras):
    return [passage.text for passage in extras.pool.passages]


def labels_of(model, texts):
    return [each.guesses[0].mark.label for each in model.predict(pool_of(texts))]


def test_rare_classes_get_the_most_copies_and_get_them_first():
    answers = {row: [Mark(1)] for row in range(40)} | {40: [Mark(2)], 41: [Mark(3)]}

    rows = [row for row, _ in plan_copies(answers)]

    assert Counter(rows[: 2 * MOST_COPIES]) == {40: MOST_COPIES, 41: MOST_COPIES}
    assert rows[2 * MOST_COPIES :] == list(range(40))


def test_the_same_seed_makes_the_same_texts():
    made = [
        texts_of(learner_of("eda+tfidf+splicing").extras(LABELS, first(12), seed=seed))
        for seed in (1, 1, 2)
    ]

    assert made[0] == made[1] != made[2]
    assert not set(made[0]) & set(TEXTS[:12])


def test_a_round_makes_texts_only_for_new_answers():
    learner = learner_of("eda")
    earlier = texts_of(learner.extras(LABELS, first(12), seed=0))

    later = texts_of(learner.extras(LABELS, first(16), seed=1))

    assert set(earlier) < set(later)
    assert len(later) - len(earlier) <= 2 * 4


def test_a_rounds_work_is_bounded_and_the_next_ones_catch_up(monkeypatch):
    monkeypatch.setattr(supply, "MOST_NEW", 10 * supply.OVERHEAD)
    learner = learner_of("eda")

    sizes = [len(learner.extras(LABELS, first(12), seed=0).answers) for _ in range(5)]

    assert 0 < sizes[0] < 10
    assert sizes[-1] > 20


@pytest.mark.parametrize("now", [{}, {0: [Mark(1)]}], ids=["withdrawn", "corrected"])
def test_nothing_made_from_an_answer_outlasts_it(now):
    texts = [" ".join([word] * 6) for word in ("gone", "aa", "bb", "cc")]
    learner = learner_of("splicing", texts=texts)
    others = {1: [Mark(0)], 2: [Mark(2)], 3: [Mark(2)]}
    before = learner.extras(LABELS, {0: [Mark(0)]} | others, seed=0)

    after = learner.extras(LABELS, now | others, seed=0)

    assert any(text.startswith("aa") and "gone" in text for text in texts_of(before))
    assert not any("gone" in text for text in texts_of(after))


def test_generated_texts_that_the_classifier_disputes_are_dropped(monkeypatch):
    def write(originals, labelled, rng):
        return (Variant(Example(f"{TEXTS[0]} Thanks.", e.marks)) for e in originals)

    monkeypatch.setattr(augmented, "make_augmenter", lambda *_, **__: write)

    extras = learner_of("generation").extras(LABELS, first(24), seed=0)

    assert list(extras.answers.values()) == [(Mark(0),)]


@pytest.mark.parametrize("model", ["default", "head"])
def test_a_classifier_learns_from_extra_texts(model):
    asked = [f"zebra {thing}" for thing in ("stripes", "herd", "foal", "grass")]
    learner = learner_of(model, texts=TEXTS + asked, encoder=ENGLISH)

    for label in (1, 2):
        extras = Extras(pool_of(asked * 3), dict.fromkeys(range(12), (Mark(label),)))
        fitted = learner.fit(LABELS, first(12), seed=0, extras=extras)

        assert Counter(labels_of(fitted, asked))[label] >= 3


def test_the_tagger_learns_from_extra_texts():
    texts = [
        f"{name} visits {city}" for name in ("he", "we") for city in ("oslo", "rio")
    ]
    answers = {row: [Mark(0, 10, len(text))] for row, text in enumerate(texts)}
    learner = learner_of("gender", task="spans", texts=texts)

    tagger = learner.learner.fit(
        LABELS,
        answers,
        seed=0,
        extras=Extras(pool_of(["lima is far"]), {0: [Mark(0, 0, 4)]}),
    )

    assert tagger.predict(pool_of(["lima is far"]))[0].marks == (Mark(0, 0, 4),)


def test_copies_do_not_reach_the_classifiers_calibration():
    plain, copied = (
        learner_of(method).fit(LABELS, first(24), seed=0).head
        for method in ("default", "eda+mixup")
    )

    assert len(copied.regression.supports) > 3 * len(plain.regression.supports)
    for name, weights in plain.relation.state_dict().items():
        assert torch.equal(weights, copied.relation.state_dict()[name])


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_a_round_queues_only_the_pools_rows_and_saves_its_model(task, tmp_path):
    learner = learner_of("eda+mixup+feature-moves", task=task, encoder=ENGLISH)
    answers = first(24) | {24: [], 25: [Mark(99)]}  # None applies; a deleted label.
    candidates = np.arange(26, len(TEXTS))

    model, queue = run_round(learner, LABELS, answers, candidates, count=999, seed=0)

    assert sorted(queue) == candidates.tolist()
    model.save(tmp_path)
    found = labels_of(load_model(tmp_path), TEXTS[26:])
    assert np.mean(found == candidates % 4) > 0.6


def test_with_no_answers_there_is_nothing_to_augment():
    assert learner_of("eda+mixup").fit(LABELS, {}, seed=0) is None


@pytest.fixture(scope="module")
def previewer():
    pool = pool_of(TEXTS, ENGLISH)
    previewer = Previewer(
        "classify", pool, LABELS, TRUTH, encoder=ENGLISH, method=Method(), seed=0
    )
    previewer.train_judge()
    return previewer


def test_a_previews_judge_has_not_seen_the_texts_that_it_judges(previewer):
    assert len(previewer.held_out) == len(TEXTS) // 2
    assert not set(previewer.held_out) & set(previewer.judges_rows)


@pytest.mark.parametrize("key", ["eda", "splicing", "mixup", "feature-moves"])
def test_a_gentle_augmentation_has_a_high_affinity(previewer, key):
    preview = previewer.preview(key)

    assert preview.affinity > 0.7
    assert 0.05 < preview.diversity < 0.9


def test_an_augmentation_that_loses_the_label_has_a_low_affinity(
    previewer, monkeypatch
):
    def blank_out(originals, labelled, rng):
        return (Variant(Example("Something else.", e.marks)) for e in originals)

    monkeypatch.setattr(
        "modeling.augmentation.preview.make_augmenter", lambda *_, **__: blank_out
    )

    assert previewer.preview("eda").affinity < 0.5


def test_novelty_is_the_share_of_new_pairs_of_words():
    assert novelty("a b c", "A b c") == 0
    assert novelty("a b c", "a x c") == 0.5
