"""Comparing methods as a job. Most tests watch it through a learner of their own."""

import time

import pytest

from annotator.models import Project, Side
from annotator.services import comparisons, experiments
from annotator.services.contenders import OTHER_ENCODER, challengers, contenders_in
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.services.pretraining import start_pretraining
from annotator.services.verdicts import verdict_on
from annotator.worker import trials
from modeling.comparison.folds import FITS_EACH
from modeling.errors import EncoderUnavailable
from modeling.types import Prediction
from tests.experiments import kill_the_worker, topic_project, topic_rows, work_once
from tests.factories import import_as_test, import_rows, make_project

pytestmark = pytest.mark.django_db


class Spy:
    """Notes what it is shown, and always gives the first answer that it learnt."""

    def __init__(self, pool, fits):
        self.pool, self.fits = pool, fits

    def fit(self, labels, answers, *, seed, progress):
        self.marks = tuple(answers[0])
        self.fits.append({"read": {passage.text for passage in self.pool.passages}})
        progress(1, 2)
        return self

    def predict(self, pool):
        self.fits[-1]["asked"] = {passage.text for passage in pool.passages}
        return [Prediction(self.marks, ())] * len(pool.passages)


@pytest.fixture
def fits(monkeypatch):
    noted = []

    def learner_for(task, pool, encoder, method):
        if "tree" in method.augmentation:
            raise EncoderUnavailable("No parser is installed.")
        return Spy(pool, noted)

    monkeypatch.setattr(trials, "learner_for", learner_for)
    return noted


def compared(project, *keys):
    comparison = comparisons.start_comparison(project, keys)
    assert work_once().error == ""
    comparison.refresh_from_db()
    return comparison


def verdict_of(comparison):
    standings = comparisons.standings_of(comparison, "micro_f1")
    return verdict_on(standings, contenders_in(comparison))


def test_it_reads_the_whole_pool_and_never_a_reserved_or_test_text(fits):
    project = topic_project(80, 40, reserve=True)
    test_set = [{"text": f"a test text {n}", "labels": ["sea"]} for n in range(3)]
    import_rows(project, test_set, is_test_set=True)
    project.jobs.all().delete()
    pool = project.passages.filter(side=Side.POOL)
    assert project.passages.filter(side=Side.RESERVED, final__isnull=False).exists()

    compared(project, "fasttext")

    assert len(fits) == 2 * FITS_EACH
    for fit in fits:
        assert not fit["read"] & fit["asked"]
        assert fit["read"] | fit["asked"] == {passage.text for passage in pool}
    asked = set().union(*(fit["asked"] for fit in fits))
    assert asked == {passage.text for passage in pool.exclude(final=None)}


def test_methods_that_do_alike_are_said_to_be_within_noise(fits):
    comparison = compared(topic_project(), "fasttext")

    assert comparisons.standings_of(comparison, "micro_f1").winner is None
    assert "within the noise of 36 labels" in verdict_of(comparison)


def test_a_killed_worker_repeats_only_the_fit_that_it_was_in(fits):
    project = topic_project()
    comparison = comparisons.start_comparison(project, ["fasttext"])

    kill_the_worker(lambda *_: len(fits) == 5 and "asked" not in fits[-1])
    trials.forget_trials(project)
    import_rows(project, [{"text": "a later answer", "labels": ["sea"]}])
    project.jobs.exclude(kind="compare").delete()
    work_once()

    comparison.refresh_from_db()
    assert len(fits) == 2 * FITS_EACH + 1
    assert comparisons.standings_of(comparison, "micro_f1").answers == 36


def test_it_gives_the_queue_back_between_fits_and_refines_its_estimate(fits):
    project = topic_project()
    comparison = comparisons.start_comparison(project, ["fasttext"])
    guessed = comparisons.outlook_of(comparison).seconds_left
    waiting = request_job(project, "score")

    work_once()

    assert len(fits) == 1
    assert work_once() == waiting
    comparison.fits.update(seconds=1000)
    outlook = comparisons.outlook_of(comparison)
    assert (outlook.fits_done, outlook.fits) == (1, 2 * FITS_EACH)
    assert guessed < (FITS_EACH - 1) * 1000 < outlook.seconds_left


def test_cancelling_stops_it_and_it_can_be_resumed(fits):
    project = topic_project()
    comparison = comparisons.start_comparison(project, ["fasttext"])

    work_once(lambda *_: len(fits) == 3 and experiments.cancel(comparison))

    assert (len(fits), comparison.fits.count()) == (3, 2)
    assert experiments.state_of(comparison) == "cancelled"
    assert not project.jobs.exists()
    experiments.resume(comparison)
    work_once()
    assert comparison.fits.count() == 2 * FITS_EACH


@pytest.mark.django_db(transaction=True)
def test_cancelling_stops_a_training_that_would_go_on_and_on(fits, monkeypatch):
    comparison = comparisons.start_comparison(topic_project(), ["fasttext"])

    def fit_for_minutes(*arguments, seed, progress):
        experiments.cancel(comparison)
        for step in range(6000):
            progress(step, 6000)
            time.sleep(0.05)
        pytest.fail("It was never stopped.")

    monkeypatch.setattr(Spy, "fit", fit_for_minutes)

    assert work_once().error == "It was cancelled."
    assert not comparison.fits.exists()


def test_a_pretrained_encoder_is_compared_with_its_original_and_adopted(fits):
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=1)
    work_once()
    work.refresh_from_db()

    comparison = compared(project, OTHER_ENCODER)
    comparisons.adopt(comparison, OTHER_ENCODER, by=None)

    assert comparisons.failures_in(comparison) == {}
    project.refresh_from_db()
    assert project.wanted_encoder == work.encoder


def test_a_method_that_cannot_run_is_named_and_the_others_finish(fits):
    comparison = compared(topic_project(), "tree", "fasttext")

    assert comparisons.failures_in(comparison) == {1: "No parser is installed."}
    rows = comparisons.standings_of(comparison, "macro_f1").rows
    assert [row.contender for row in rows] == [0, 2]


def test_a_fine_tuned_encoder_is_not_used_since_it_knows_the_answers():
    project = topic_project()
    tuned = f"{project.folder}/encoders/{'0' * 32}"
    Project.objects.update(encoder=tuned, tuned_encoder=tuned, wanted_encoder="a/b")
    project.refresh_from_db()

    comparison = comparisons.start_comparison(project, ["head"])

    assert {each.encoder for each in contenders_in(comparison)} == {"a/b"}


@pytest.mark.parametrize(
    ("labelled", "keys", "cause"),
    [
        (10, ["fasttext"], "there are 10"),
        (36, ["default"], "besides the one in use"),
        (36, ["magic"], "is no method"),
        (36, ["head"], "needs the language model"),
        (36, ["fasttext+vector_file=words.vec"], "set apart"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_the_cause(labelled, keys, cause):
    with pytest.raises(Refused, match=cause):
        comparisons.start_comparison(topic_project(labelled), keys)


def test_real_taggers_are_compared_on_a_span_project(monkeypatch):
    monkeypatch.setattr("annotator.worker.comparing.FOLDS", 1)
    monkeypatch.setattr("annotator.worker.comparing.SHARES", (1.0,))
    rows = [
        {"text": f"{text} in Oslo", "spans": [{"start": n, "end": n + 4, "label": "a"}]}
        for text in topic_rows(0, 30)
        for n in [len(text) + 4]
    ]
    project = make_project(rows, task="spans")
    project.jobs.all().delete()
    assert {each.parts.model for each in challengers(project)} == {"default"}

    comparison = compared(project, "splicing")

    standings = comparisons.standings_of(comparison, "micro_f1")
    assert [row.curve[-1].value > 0.8 for row in standings.rows] == [True, True]


def test_a_test_set_that_takes_one_of_its_texts_starts_it_again_without_it(fits):
    project = topic_project()
    comparison = comparisons.start_comparison(project, ["fasttext"])
    taken, arrived = project.passages.exclude(final=None).earliest("pk"), []

    def arrive(*_):
        if len(fits) == 3 and not arrived:
            arrived.append(import_as_test(project, taken))

    assert work_once(arrive).error == "It was cancelled."
    assert not comparison.fits.exists()
    fits.clear()
    project.jobs.exclude(kind="compare").delete()
    work_once()

    comparison.refresh_from_db()
    assert comparisons.standings_of(comparison, "micro_f1").answers == 35
    assert not any(taken.text in fit["read"] | fit["asked"] for fit in fits)
