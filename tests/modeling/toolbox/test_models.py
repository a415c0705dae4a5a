"""Every model of the toolbox keeps the learner's contract."""

import shutil

import numpy as np
import pytest

import modeling
from modeling.learners import load_model, make_learner
from modeling.loop import run_round
from modeling.methods import MODELS, Method
from modeling.portable import bundle
from modeling.toolbox.shelf import Shelf
from modeling.types import LabelText, Mark
from tests.toy_corpus import LABELS, accuracy, corpus, pool_of, write_encoder

every_model = pytest.mark.parametrize("model", [k for k in MODELS if k != "default"])
RAIN, GOAL, DOUGH = (Mark(label.id) for label in LABELS)
AWKWARD = ["", " \n\n ", "?!", "…", "雨が降る。風も強い。", "rain " * 400, "\0 goal"]


def fit(method, encoder, *, task="classify", labelled=30, seed=0):
    pool, truth = corpus(150, seed=0, task=task)
    learner = make_learner(task, pool, encoder=encoder, method=Method.parse(method))
    return learner.fit(LABELS, dict(enumerate(truth[:labelled])), seed=seed)


@every_model
@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_a_model_learns_and_predicts_the_same_once_exported(
    model, task, encoder, train_for, tmp_path
):
    train_for(60)
    trained = fit(model, encoder, task=task, labelled=60)
    unseen, truth = corpus(60, seed=1, task=task)
    (saved := tmp_path / "saved").mkdir()
    trained.save(saved)
    bundle(saved, tmp_path / "exported", encoder=encoder)

    assert accuracy(trained, unseen, truth) > 0.6  # Chance is a third, or a sixth.
    assert {path.suffix for path in saved.iterdir()} == {".json", ".safetensors"}
    exported = modeling.load(tmp_path / "exported").model
    assert exported.predict(unseen) == trained.predict(unseen)


@every_model
def test_a_round_copes_with_awkward_texts_and_repeats_exactly(
    model, encoder, train_for
):
    train_for(5)
    pool = pool_of(["rain and wind", "a late goal", *AWKWARD])
    method, candidates = Method(model), np.arange(2, len(pool.passages))

    first, again = (
        run_round(
            make_learner("classify", pool, encoder=encoder, method=method),
            LABELS,
            {0: [RAIN], 1: [GOAL]},
            candidates,
            count=100,
            seed=3,
        )
        for _ in range(2)
    )

    assert sorted(first.queue) == list(candidates)
    assert list(first.queue) == list(again.queue)
    predictions = first.model.predict(pool)
    assert predictions == again.model.predict(pool)
    for prediction in predictions:
        assert sum(g.confidence for g in prediction.guesses) == pytest.approx(1)
    assert first.model.predict(pool_of([])) == []


@every_model
def test_a_pool_with_no_word_in_it_still_gives_a_model(model, encoder, train_for):
    train_for(2)
    pool = pool_of(["…", "--"])
    learner = make_learner("classify", pool, encoder=encoder, method=Method(model))

    trained = learner.fit(LABELS, {0: [RAIN], 1: [GOAL]}, seed=0)

    assert all(len(each.marks) == 1 for each in trained.predict(pool))


def test_with_one_class_there_is_no_model_but_still_a_queue():
    pool, _ = corpus(30, seed=0)
    learner = make_learner("classify", pool, encoder=None, method=Method("fasttext"))

    model, queue = run_round(
        learner, LABELS, {0: [RAIN]}, np.arange(1, 30), count=5, seed=0
    )

    assert model is None
    assert len(set(queue)) == 5


def test_none_applies_is_learned_and_a_label_with_no_example_is_never_guessed(encoder):
    pool, truth = corpus(60, seed=0)
    truth = [marks - {DOUGH} for marks in truth]
    learner = make_learner("classify", pool, encoder=encoder, method=Method("head"))

    model = learner.fit([LabelText(5), *LABELS], dict(enumerate(truth[:30])), seed=0)

    assert accuracy(model, pool, truth) > 0.8
    guessed = {guess.mark for each in model.predict(pool) for guess in each.guesses}
    assert guessed == {RAIN, GOAL}


def test_regression_learns_a_label_that_every_example_has():
    pool, _ = corpus(30, seed=0)
    learner = make_learner("multilabel", pool, encoder=None, method=Method("fasttext"))

    model = learner.fit(LABELS, {0: [RAIN], 1: [RAIN, GOAL]}, seed=0)

    assert all(RAIN in each.marks for each in model.predict(pool))


def test_until_there_is_an_encoder_the_default_learns_from_the_words():
    assert accuracy(fit("bert+pi", None), *corpus(30, seed=1)) > 0.8


def test_a_fifty_page_document_is_read_beyond_its_first_ten_pages(train_for):
    train_for(30)
    model = fit("hierarchical-relation", None)
    rain, goal = "Rain, wind and fog. Frost today.\n\n", "A goal, a match. Coach.\n\n"

    predictions = model.predict(
        pool_of([rain * 1000 + goal * 4000, goal * 1000 + rain * 4000])
    )

    assert [each.marks for each in predictions] == [(GOAL,), (RAIN,)]


def test_fine_tuning_changes_a_copy_of_the_layers_and_freezing_keeps_none(
    encoder, train_for
):
    train_for(5)
    tuned, frozen = fit("bert", encoder), fit("frozen-bert", encoder)

    before, after = (
        network.encoder.layer[0].output.dense.weight
        for network in (tuned.reader.network, tuned.network.embedder.network)
    )
    assert not before.equal(after.cpu())
    assert not any("attention" in name for name in frozen.network.state_dict())


def test_a_named_bert_is_kept_and_exported_in_place_of_the_projects_encoder(
    encoder, train_for, tmp_path
):
    train_for(5)
    named = write_encoder(tmp_path / "named", width=16)
    model, pool = fit(f"frozen-bert+bert_model={named}", encoder), corpus(9, seed=1)[0]
    (saved := tmp_path / "saved").mkdir()
    model.save(saved)

    expected = model.predict(pool)
    assert load_model(saved, encoder=encoder).predict(pool) == expected
    bundle(saved, tmp_path / "exported", encoder=encoder)
    shutil.rmtree(named)
    assert modeling.load(tmp_path / "exported").model.predict(pool) == expected


def test_of_a_pool_of_long_documents_fewer_are_read_and_few_at_once():
    class Counting:
        slowed_by_length = True

        def read(self, pool):
            parts.append(len(pool.passages))
            return pool.passages

    parts = []
    shelf = Shelf(pool_of(["word " * 12_000] * 500), Counting(), most=3000)

    assert len(shelf.unlabelled) == sum(parts) == 150
    assert max(parts) < 20
