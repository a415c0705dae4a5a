"""A project's method, from its setting to an exported model."""

import pytest
from django.core.files.base import ContentFile

import modeling
from annotator.models import Side
from annotator.services.curves import curve_of
from annotator.services.errors import Refused
from annotator.services.files import files_in
from annotator.services.methods import change_method, method_behind, method_of
from annotator.services.scores import headline_of
from annotator.services.status import status_of
from annotator.services.versions import current_version, pin_version
from annotator.services.word_vectors import store_vector_file
from annotator.worker import versions
from annotator.worker.bundles import write_bundle
from annotator.worker.predictions import predict_with
from annotator.worker.runs import run_here
from modeling.methods import DEFAULT, PRESETS
from modeling.toolbox.training import Schedule
from tests.experiments import WORDS, topic_project, topic_rows, work_once
from tests.factories import answer, import_rows, make_user

pytestmark = pytest.mark.django_db

VECTORS = "16 2\n" + "".join(
    f"{word} {place} {1 - place}\n"
    for place, words in enumerate(WORDS.values())
    for word in words
)


def train(project):
    """A round, and then whatever it leaves to the slow queue."""
    run_here(project, "round")
    for kind in ["fit", "score"]:
        if project.jobs.filter(kind=kind, finished_at=None).exists():
            run_here(project, kind)
    project.refresh_from_db()
    return current_version(project)


def with_test_set(project):
    import_rows(project, topic_rows(124)[100:], is_test_set=True)
    return project


@pytest.fixture
def project():
    """It learns by FastText, which is a slow method, from a tiny file."""
    project = with_test_set(topic_project(12, 12))
    store_vector_file(project, ContentFile(VECTORS.encode(), "two.vec"), by=None)
    change_method(project, "fasttext", by=None)
    project.jobs.all().delete()
    return project


def answer_another(project):
    passage = project.passages.filter(side=Side.POOL, final=None).order_by("pk")[0]
    answer(passage, make_user(project), "sea")


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_trains_scores_predicts_and_exports(preset, monkeypatch, tmp_path):
    # That each one learns is tested in modeling.
    monkeypatch.setattr(Schedule, "steps", lambda *_: 2)
    project = with_test_set(topic_project(8, 8))
    run_here(project, "encode")
    change_method(project, preset, by=None)

    version = train(project)

    assert method_behind(version) == PRESETS[preset]
    assert (headline_of(project).model, headline_of(project).answers) == (
        version.number,
        24,
    )
    assert project.leases.exists()
    [row] = predict_with(version, ["ship harbour anchor"])
    assert row["labels"] in (["sea"], ["food"])
    write_bundle(version, tmp_path)
    assert (
        f"| Method | {PRESETS[preset].title} |" in (tmp_path / "README.md").read_text()
    )
    [exported] = modeling.load(tmp_path).predict(["ship harbour anchor"])
    assert exported["confidence"] == pytest.approx(row["confidence"], abs=0.02)


def test_a_round_ranks_the_queue_and_leaves_a_slow_method_to_its_own_job(project):
    run_here(project, "round")
    assert method_behind(current_version(project)) == DEFAULT
    assert project.leases.exists()

    assert work_once().kind == "fit"

    assert "by the method “FastText with regression”" in status_of(project).model_note
    [row] = predict_with(current_version(project), ["tide"])
    assert row["labels"] == ["sea"]


def test_later_rounds_neither_replace_nor_open_the_slow_model(project, monkeypatch):
    slow = train(project)
    pin_version(project, slow.number)
    answer_another(project)
    import_rows(project, topic_rows(126)[124:], is_test_set=True)

    with monkeypatch.context() as patch:
        patch.setattr(versions, "_open_model", lambda *_: pytest.fail("It was opened."))
        run_here(project, "round")

    assert project.versions.latest() == slow
    pin_version(project, None)
    assert train(project).trained_on == 13
    assert [point.labels for point in curve_of(project)] == [12, 13]
    assert headline_of(project).answers == 26


def test_the_same_answers_are_not_learnt_twice(project):
    assert train(project) == train(project)


def test_going_back_to_the_default_cancels_the_slow_job_and_retrains(project):
    train(project)
    answer_another(project)
    run_here(project, "round")
    project.jobs.exclude(kind="fit").delete()
    stored = set(files_in(f"{project.folder}/models"))

    work_once(lambda *_: change_method(project, "default", by=None))

    assert set(files_in(f"{project.folder}/models")) == stored
    assert method_behind(train(project)) == DEFAULT
    assert "“Handful's default”" in project.events.latest("pk").text


def test_a_test_set_that_arrives_during_a_training_is_not_scored_by_it(project):
    run_here(project, "round")
    arrived = []

    def arrive(step, done, total):
        if total and not arrived:
            arrived.append(import_rows(project, topic_rows(1), is_test_set=True))

    work_once(arrive)

    assert not project.versions.exclude(method={}).exists()
    assert train(project).trained_on == 11


def test_a_vector_file_serves_fasttext_alone_and_a_bad_one_changes_nothing(project):
    stored = method_of(project).vector_file

    with pytest.raises(Refused, match=r"notes\.txt, line 2"):
        file = ContentFile(b"ship 1 2\nis a boat\n", "notes.txt")
        store_vector_file(project, file, by=None)

    assert list(files_in(f"{project.folder}/word-vectors")) == [stored]
    change_method(project, "default", by=None)
    assert method_of(project) == DEFAULT
