"""Each way of learning from unlabelled text does what its paper says."""

import numpy as np
import pytest
import torch

from modeling import losses
from modeling.learners import make_learner
from modeling.methods import MODELS, UNLABELLED, Method
from modeling.toolbox import designs
from modeling.toolbox.steps import Step, Term
from modeling.toolbox.terms import uda, vat
from modeling.types import LabelText, Mark, Pool
from tests.toy_corpus import LABELS, accuracy, corpus, pool_of

WITHOUT_TRANSLATION = [key for key in UNLABELLED if key != "uda-translation"]


def two_clusters():
    """The two labelled points differ mostly in ways that the clusters do not."""
    rng = np.random.default_rng(0)
    sides = np.arange(400) % 2
    vectors = rng.normal(scale=0.1, size=(400, 32)).astype(np.float32)
    vectors[:, :8] += 0.25 * (2 * sides[:, None] - 1)
    vectors[:2, :8] *= 0.3
    return Pool(pool_of([""] * 400).passages, vectors), [{Mark(s)} for s in sides]


def fit_clusters(*terms):
    pool, truth = two_clusters()
    method = Method("head", terms)
    learner = make_learner("classify", pool, encoder="given", method=method)
    labels = [LabelText(0), LabelText(1)]
    model = learner.fit(labels, dict(enumerate(truth[:2])), seed=0)
    step = Step(model.network, learner.shelf.unlabelled, np.random.default_rng(0))
    return accuracy(model, pool, truth), step, learner


def disagreement(step):
    views = step.first.log_answers.exp(), step.second.log_answers.exp()
    return losses.consistency_loss(*views)


def doubt(step):
    return losses.entropy_loss(step.first.log_answers)


def distance_from_itself(step):
    return losses.same_item_loss(step.first.embeddings, step.second.embeddings)


def shift_under(step, change):
    batch = step.first.batch
    moved = step.network.answer(batch._replace(features=batch.features + change))
    return losses.divergence_loss(step.first.log_answers, moved)


def fragility(step):
    return shift_under(step, vat.worst_change(step))


@pytest.mark.parametrize(
    ("term", "fault"),
    [
        ("pi", disagreement),
        ("mean-teacher", disagreement),
        ("entropy", doubt),
        ("pseudo-labels", doubt),
        ("vat", fragility),
        ("same-item", distance_from_itself),
    ],
)
def test_a_term_lessens_its_fault_on_unlabelled_items(term, fault, train_for):
    train_for(150)
    (before, plain, _), (after, trained, _) = fit_clusters(), fit_clusters(term)

    assert fault(trained) < 0.7 * fault(plain)
    assert after > before - 0.05


def test_the_adversarys_change_matters_more_than_a_random_one_as_long(train_for):
    train_for(30)
    _, step, _ = fit_clusters()
    worst = vat.worst_change(step)
    shuffled = worst[:, np.random.default_rng(0).permutation(worst.shape[1])]

    lengths = step.first.batch.features.norm(dim=1)
    assert torch.allclose(worst.norm(dim=1), vat.REACH * lengths, atol=1e-3)
    assert shift_under(step, worst) > 4 * shift_under(step, shuffled)


def test_the_teacher_trails_the_student(train_for):
    train_for(15)
    _, step, learner = fit_clusters("mean-teacher")

    teacher, student = learner.terms[0].teacher.head, step.network.head
    assert 0 < teacher.vectors.norm() < 0.85 * student.vectors.norm()


def test_only_confident_beliefs_are_taught():
    beliefs = torch.tensor([[0.9, 0.1], [0.6, 0.4]]).log()
    logits = torch.zeros(2, 2, requires_grad=True)

    losses.confident_loss(
        beliefs, logits.log_softmax(dim=-1), threshold=0.8, temperature=1e-3
    ).backward()

    assert logits.grad.tolist() == [[-0.25, 0.25], [0, 0]]


class Renaming:
    """Stands in for a translator whose way back always picks other words."""

    def __init__(self, texts, method): ...

    def paraphrase(self, texts, rng):
        return [
            text.lower().translate(str.maketrans("aeiou", "eioua")) for text in texts
        ]


def test_uda_carries_labels_over_to_the_wording_of_paraphrases(monkeypatch, train_for):
    train_for(100)
    monkeypatch.setattr(uda, "BackTranslator", Renaming)
    pool, truth = corpus(90, seed=0)
    reworded = Renaming(None, None).paraphrase([p.text for p in pool.passages], None)
    pool = Pool([*pool.passages, *pool_of(reworded[:30]).passages])

    def score(method):
        learner = make_learner("classify", pool, encoder=None, method=method)
        model = learner.fit(LABELS, dict(enumerate(truth[:9])), seed=0)
        guesses = [dict(each.guesses) for each in model.predict(pool_of(reworded))]
        return np.mean([g[mark] for g, [mark] in zip(guesses, truth, strict=True)])

    plain = score(Method("hierarchical"))
    taught = score(Method("hierarchical", ("uda-translation",)))

    assert taught > plain + 0.2


def test_uda_by_replacement_steadies_the_answers_for_rewritten_texts(
    encoder, train_for
):
    train_for(100)
    pool, truth = corpus(150, seed=0)

    def unsteadiness(method):
        learner = make_learner("classify", pool, encoder=encoder, method=method)
        model = learner.fit(LABELS, dict(enumerate(truth[:3])), seed=0)
        step = Step(model.network, learner.shelf.unlabelled, np.random.default_rng(0))
        return uda.UdaByReplacement(learner.shelf, method).loss(step)

    assert unsteadiness(Method("head", ("uda",))) < 0.7 * unsteadiness(Method("head"))


@pytest.mark.parametrize("model", [key for key in MODELS if MODELS[key].neural])
@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_all_terms_and_interpolations_combine_with_each_neural_model(
    model, task, encoder, train_for
):
    train_for(5)
    pool, truth = corpus(24, seed=0, task=task)

    def weights(method):
        learner = make_learner(task, pool, encoder=encoder, method=method)
        return learner.fit(LABELS, dict(enumerate(truth[:9])), seed=0).network.head

    all_in = Method(model, tuple(WITHOUT_TRANSLATION), ("mixup", "feature-moves"))
    plain, combined = weights(Method(model)).vectors, weights(all_in).vectors

    assert combined.isfinite().all()
    assert not combined.equal(plain)


def test_training_that_collapses_goes_back_to_the_last_good_weights(
    monkeypatch, train_for
):
    class AllOneClass(Term):
        def loss(self, step):
            return -1000 * step.first.log_answers[..., 0].mean()

    train_for(600)
    monkeypatch.setitem(designs.TERMS, "pi", AllOneClass)
    monkeypatch.setattr("modeling.toolbox.training.HEAD_RATE", 0.1)

    _, step, _ = fit_clusters("pi")

    share = step.beliefs_about(step.readings).argmax(dim=-1).float().mean()
    assert 0.05 < share < 0.95
