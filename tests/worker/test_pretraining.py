"""Pretraining as a job: slices, recovery, and putting the result to use."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

import modeling
from annotator.models import Job, Side
from annotator.services import experiments
from annotator.services.encoders import choose_encoder
from annotator.services.errors import Refused
from annotator.services.files import files_in, listing
from annotator.services.jobs import request_job
from annotator.services.pretraining import (
    other_encoder,
    start_pretraining,
    switch_encoder,
)
from annotator.services.status import status_of
from annotator.services.versions import current_version
from annotator.worker import pretraining
from annotator.worker.bundles import write_bundle
from annotator.worker.runs import run_here
from modeling.encoders.catalog import ENGLISH
from tests.experiments import kill_the_worker, topic_project, topic_rows, work_once
from tests.factories import import_as_test, import_rows, make_project, make_user

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("tiny")]


@pytest.fixture
def a_step_a_slice(monkeypatch):
    monkeypatch.setattr(pretraining, "LONGEST_SLICE", 0)


def pretrained(project, steps=2):
    work = start_pretraining(project, from_scratch=True, steps=steps)
    run_here(project, "pretrain", subject=work.pk)
    work.refresh_from_db()
    return work


def steps_learnt_in(work):
    """Run a job, and return the steps that it took."""
    steps = []
    work_once(lambda step, done, _: step.startswith("Learning") and steps.append(done))
    work.refresh_from_db()
    return [step for step in steps if step]


def test_it_never_reads_a_reserved_text(monkeypatch):
    project = topic_project(60, 60, reserve=True)
    read, real = [], pretraining.Corpus.of
    monkeypatch.setattr(
        pretraining.Corpus, "of", lambda texts: read.extend(texts) or real(read)
    )

    pretrained(project)

    assert project.passages.filter(side=Side.RESERVED).exists()
    assert sorted(read) == sorted(
        p.text for p in project.passages.filter(side=Side.POOL)
    )


def test_a_killed_worker_goes_on_from_its_checkpoint(a_step_a_slice):
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=4)

    kill_the_worker(lambda step, done, _: step.startswith("Learning") and done == 3)

    assert steps_learnt_in(work) == [3, 4]
    assert experiments.state_of(work) == "done"
    assert not any(files_in(f"{project.folder}/pretrained-checkpoints"))


def test_it_gives_the_queue_back_to_a_job_that_waits(a_step_a_slice):
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=3)
    waiting = request_job(project, "score")

    assert steps_learnt_in(work) == [1]
    assert experiments.state_of(work) == "queued"
    assert work_once() == waiting
    assert steps_learnt_in(work) == [2, 3]


def test_cancelling_stops_it_and_resuming_loses_no_checkpoint(a_step_a_slice):
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=3)
    with pytest.raises(Refused, match="under way"):
        start_pretraining(project)

    def cancel_in_the_second_step(step, done, total):
        if step.startswith("Learning") and done == 2:
            experiments.cancel(work)

    work_once(cancel_in_the_second_step)

    work.refresh_from_db()
    assert (experiments.state_of(work), work.steps_done) == ("cancelled", 1)
    assert not Job.objects.exists()
    assert listing(f"{project.folder}/pretrained-checkpoints")[0] == [work.checkpoint]
    experiments.resume(work)
    assert steps_learnt_in(work) == [2, 3]


def span_rows():
    return [
        {"text": text, "spans": [{"start": 0, "end": text.index(" "), "label": "sea"}]}
        if number < 4
        else text
        for number, text in enumerate(topic_rows(0, 24))
    ]


@pytest.mark.parametrize("task", ["classify", "spans"])
def test_the_result_becomes_the_encoder_and_is_exported_with_the_model(task, tmp_path):
    rows = span_rows() if task == "spans" else topic_rows(12, 12)
    project = make_project(rows, task=task, labels=[])
    work = pretrained(project)

    switch_encoder(project, work.encoder, by=None)
    run_here(project, "encode")
    run_here(project, "round")

    assert "small BERT, pretrained from scratch" in status_of(project).model_note
    assert other_encoder(project) == work.original
    write_bundle(current_version(project), tmp_path)
    assert "pretrained from scratch" in (tmp_path / "README.md").read_text()
    [row] = modeling.load(tmp_path).predict(["ship harbour anchor"])
    assert ("spans" if task == "spans" else "labels") in row


def test_only_the_newest_result_and_the_chosen_one_are_kept():
    project = topic_project()
    chosen = pretrained(project)
    switch_encoder(project, chosen.encoder, by=None)
    pretrained(project)

    newest = pretrained(project)

    stored, _ = listing(f"{project.folder}/pretrained-encoders")
    assert sorted(stored) == sorted([chosen.encoder, newest.encoder])
    assert newest.original == ENGLISH


def test_nobody_can_choose_another_projects_encoder():
    theirs, mine = pretrained(topic_project()).encoder, topic_project()

    for name in [theirs, "some/model"]:
        with pytest.raises(Refused):
            switch_encoder(mine, name, by=None)
    with pytest.raises(Refused):
        choose_encoder(mine, theirs, by=make_user(is_superuser=True))


def test_the_command_reports_both_accuracies_and_can_use_the_result():
    project, output = topic_project(), StringIO()
    options = ["--from-scratch", "--next-sentence", "--steps=2", "--use", "--json"]

    call_command("pretrain", project.name, *options, stdout=output)

    report = json.loads(output.getvalue())
    for when in ["before", "after"]:
        assert 0 <= report[when]["masked_words"] <= 1
        assert 0 <= report[when]["next_sentence"] <= 1
    project.refresh_from_db()
    assert project.wanted_encoder == project.pretrainings.get().encoder
    with pytest.raises(CommandError, match="no unfinished pretraining"):
        call_command("pretrain", project.name, "--resume")


def test_too_few_texts_are_refused_with_their_count():
    with pytest.raises(Refused, match="there are 6"):
        pretrained(topic_project(0, 6))


def test_a_result_that_has_read_a_test_text_is_barred_until_that_set_is_undone():
    project = topic_project()
    work = pretrained(project)
    switch_encoder(project, work.encoder, by=None)
    run_here(project, "encode")

    import_as_test(project, project.passages.filter(final=None).earliest("pk"))
    run_here(project, "round")

    project.refresh_from_db()
    assert (current_version(project).encoder, project.wanted_encoder) == ("", ENGLISH)
    assert not other_encoder(project)
    with pytest.raises(Refused, match="now in the test set"):
        switch_encoder(project, work.encoder, by=None)
    run_here(project, "undo-import", subject=project.imports.latest("pk").pk)
    switch_encoder(project, work.encoder, by=None)
    assert project.wanted_encoder == work.encoder


def test_a_test_set_of_texts_that_came_later_leaves_the_result_in_use():
    project = topic_project()
    work = pretrained(project)
    switch_encoder(project, work.encoder, by=None)
    import_rows(project, ["a later text"])
    project.passages.update(side=Side.POOL)

    import_as_test(project, project.passages.latest("pk"))

    project.refresh_from_db()
    assert project.wanted_encoder == work.encoder


def test_a_test_set_that_takes_one_of_its_texts_starts_it_again(a_step_a_slice):
    project = topic_project()
    work = start_pretraining(project, from_scratch=True, steps=3)

    def arrive_in_the_second_step(step, done, total):
        if step.startswith("Learning") and done == 2:
            import_as_test(project, project.passages.earliest("pk"))

    work_once(arrive_in_the_second_step)
    project.jobs.exclude(kind="pretrain").delete()

    assert steps_learnt_in(work) == [1, 2, 3]
    assert other_encoder(project) == work.encoder
