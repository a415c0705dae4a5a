"""The parts of the combined model, on made-up clusters whose truth is known."""

import gzip
import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from modeling.augmentation.perturbation import perturb
from modeling.classifiers import kernel as kernels
from modeling.classifiers import names
from modeling.classifiers.arrays import unit
from modeling.classifiers.class_vectors import Unlabelled, train_class_vectors
from modeling.classifiers.fine_tuning import judge
from modeling.classifiers.guard import Guard
from modeling.classifiers.kernel import Kernel, regress
from modeling.classifiers.kernel_choice import choose_smoothing
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.lexicon import Lexicon, count_pairs, count_terms
from modeling.classifiers.profiles import Profiles, phrases_of
from modeling.classifiers.settings import DEFAULTS
from modeling.classifiers.space import Points
from modeling.classifiers.survey import survey_pool
from modeling.metrics import calibration_error
from modeling.selection.coverage import cover
from modeling.selection.uncertainty import doubt_between_classes, satiety
from modeling.types import LabelText, Mark, Passage, Pool
from tests.shared_files import shared_file

CLASSES = 6


def clusters(count, spread=0.8):
    rng = np.random.default_rng(0)
    truth = np.arange(count) % CLASSES
    centres = rng.normal(size=(CLASSES, 48))
    return unit(centres[truth] + spread * rng.normal(size=(count, 48))), truth


def one_hot(truth):
    return np.eye(truth.max() + 1, dtype=np.float32)[truth]


def fit(vectors, targets, leave_out=()):
    points = Points(vectors, vectors, csr_array((len(vectors), 1), dtype=np.float32))
    return points, *regress(
        Kernel(word_share=0.2, smoothing=1),
        points,
        targets,
        np.full(len(vectors), 0.1, dtype=np.float32),
        leave_out=np.array(leave_out, dtype=np.intp),
        rng=np.random.default_rng(0),
    )


def test_a_left_out_score_is_what_refitting_without_the_example_gives():
    vectors, truth = clusters(30)
    points, _, left_out = fit(vectors, one_hot(truth), leave_out=[0])

    _, without, _ = fit(vectors[1:], one_hot(truth)[1:])

    assert left_out == pytest.approx(without.scores(points[:1]), abs=1e-3)


def test_more_examples_than_supports_give_nearly_the_exact_scores(monkeypatch):
    vectors, truth = clusters(400)
    points, exact, exact_left_out = fit(vectors, one_hot(truth), leave_out=range(50))
    monkeypatch.setattr(kernels, "MOST_SUPPORTS", 200)

    _, rough, rough_left_out = fit(vectors, one_hot(truth), leave_out=range(50))

    assert len(rough.supports) == 200
    assert np.abs(rough.scores(points) - exact.scores(points)).mean() < 0.03
    assert np.abs(rough_left_out - exact_left_out).mean() < 0.03


def test_smoothing_is_used_only_for_labels_that_follow_the_clusters():
    vectors, truth = clusters(900, spread=1)
    survey = survey_pool([f"text {row}" for row in range(900)], vectors)
    across = (
        vectors[:, 0] - (one_hot(truth).T @ vectors[:, 0] / 150)[truth] > 0
    ).astype(int)

    along_clusters, across_clusters = (
        choose_smoothing(
            survey.points[:120], one_hot(each[:120]), survey, np.random.default_rng(0)
        )
        for each in (truth, across)
    )

    assert (along_clusters, across_clusters) == (1, 0)


def test_the_unlabelled_terms_improve_on_one_example_a_class():
    vectors, truth = clusters(900, spread=1.5)
    survey = survey_pool([f"text {row}" for row in range(900)], vectors)
    items = torch.from_numpy(survey.points.plain)
    pool = Unlabelled(items, torch.from_numpy(survey.neighbours), items, items)

    def accuracy(settings):
        prior, generator = (
            torch.full([CLASSES], 1 / CLASSES),
            torch.Generator().manual_seed(0),
        )
        trained = train_class_vectors(
            items[:CLASSES], torch.eye(CLASSES), pool, prior, settings, generator
        )
        return (trained.logits(items).argmax(dim=1).numpy() == truth).mean()

    supervised = replace(DEFAULTS, neighbour_consistency=0, entropy=0, prior=0)
    assert accuracy(DEFAULTS) > accuracy(supervised) + 0.05


@pytest.mark.parametrize("fault", [100.0, float("nan")], ids=["collapse", "overflow"])
def test_the_guard_goes_back_to_the_last_good_parameters(fault):
    bias = torch.zeros(4)
    guard = Guard([bias], lambda: torch.eye(4) + bias)
    bias[0] = 0.25
    assert guard.passes()

    bias[0] = fault

    assert not guard.passes()
    assert bias.tolist() == [0.25, 0, 0, 0]


def test_names_are_read_as_words_and_codes_as_nothing():
    given = [
        "lost_card",
        "rec.sport.hockey",
        "TopUp",
        "退款",
        "L1",
        "topic 1",
        "topic 2",
    ]

    worded = names.wordings([LabelText(0, name) for name in given])

    assert worded == ["lost card", "rec sport hockey", "top up", "退款", "", "", ""]


def test_names_are_trusted_until_the_answers_contradict_them():
    targets = one_hot(np.arange(12) % 4)

    assert names.trust(targets[:0], targets[:0]) == pytest.approx(1)
    assert names.trust(targets, targets) == pytest.approx(1)
    assert names.trust(np.roll(targets, 1, axis=1), targets) == pytest.approx(0)


def test_a_vague_name_on_the_common_class_leaves_the_rare_one_its_name():
    only_other = np.tile(np.float32([1, 0]), (20, 1))

    other, rare = names.trust(one_hot(np.arange(20) % 2), only_other)

    assert other == 0 < rare


def test_a_spread_visits_every_cluster_not_yet_labelled():
    vectors, truth = clusters(300, spread=0.3)

    chosen = cover(vectors, np.ones(300), vectors[:2], exploration=1, count=CLASSES - 2)

    assert set(truth[chosen]) == set(range(2, CLASSES))


def test_doubt_about_a_rare_class_counts_for_more():
    common, rare = [0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]

    doubt = doubt_between_classes(np.array([rare, *[common] * 99]), power=0.7)

    assert doubt[0] > 3 * doubt[1]


def test_a_class_with_ample_answers_gives_way_to_the_others():
    answered = np.array([40, 2, 2, 2, 2, 2, 0, 0, 0, 0])

    assert satiety(np.eye(10), answered).tolist() == [4] + [1] * 9
    assert satiety(np.eye(2), np.array([99, 1])).tolist() == [1, 1]


def test_word_order_learned_from_the_pool_settles_a_close_call():
    texts = ["from savings to checking", "from checking to savings"] * 20
    lexicon = Lexicon.fit(counts := count_terms(texts))
    words, pairs = lexicon.weigh(counts), Lexicon.fit(count_pairs(texts))
    beliefs = np.tile(np.float32([[0.8, 0.2, 0], [0.2, 0.8, 0]]), (20, 1))
    phrases = phrases_of(words, count_pairs(texts), pairs)
    profiles = Profiles.fit(pairs, phrases, beliefs, weight=0.4)

    close, clear = np.float32([[0.45, 0.55, 0]]), np.float32([[0.01, 0.99, 0]])

    assert (profiles.reorder(close, words[:1], texts[:1]) == close[:, [1, 0, 2]]).all()
    assert (profiles.reorder(clear, words[:1], texts[:1]) == clear).all()


def test_confidence_on_a_skewed_pool_is_not_misled_by_even_answers():
    with gzip.open(shared_file("corpora/r52/train.jsonl.gz")) as lines:
        rows = [json.loads(line) for line in islice(lines, 2000)]
    topics, truth = np.unique([row["labels"][0] for row in rows], return_inverse=True)
    pool = Pool([Passage(row["text"], 0, len(row["text"])) for row in rows])
    learner = ClassLearner("classify", pool, encoder=None)
    labels = [LabelText(label) for label in range(len(topics))]
    answers = {
        int(row): [Mark(label.id)]
        for label in labels
        for row in np.flatnonzero(truth == label.id)[:5]
    }
    head = learner.fit(labels, answers, seed=0).head

    plain, lifted = (
        each.confidences(learner.survey.points)
        for each in (replace(head, lifts=1.0), head)
    )

    right = plain.argmax(axis=1) == truth
    assert (lifted.argmax(axis=1) == plain.argmax(axis=1)).all()
    before, after = (calibration_error(p.max(axis=1), right) for p in (plain, lifted))
    assert after < before / 2


@given(
    st.lists(st.sampled_from(["One", "two.", "三", "\n\n", "😀", "4"]), min_size=1).map(
        " ".join
    ),
    st.integers(0, 9),
)
def test_a_perturbed_text_is_a_short_part_of_the_text(text, seed):
    view = perturb(text, np.random.default_rng(seed), most_words=5).split()

    words = iter(text.split())
    assert all(word in words for word in view)
    assert bool(text.split()) <= len(view) <= 5


@pytest.mark.parametrize(
    ("fixed", "broken", "better"), [(12, 1, True), (6, 5, False), (0, 0, False)]
)
def test_a_tuned_encoder_must_win_by_more_than_luck(fixed, broken, better):
    right, wrong = [[1, 0, 0]], [[0, 1, 1]]
    before = np.array([wrong] * fixed + [right] * broken + [right] * 40)
    after = np.array([right] * fixed + [wrong] * broken + [right] * 40)

    assert judge(before, after, np.random.default_rng(0)).better is better
