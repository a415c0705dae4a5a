from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotator.models import Side
from annotator.samples import messages, reviews
from annotator.services.encoders import want_encoder
from annotator.services.errors import Refused
from annotator.services.jobs import request_job
from annotator.services.labels import change_label, label_names
from annotator.services.leases import lease_next
from annotator.services.relabelling import merge_label
from annotator.services.status import status_of
from annotator.services.suggestions import suggestion_for
from annotator.services.versions import kept_versions, pin_version
from annotator.worker import versions
from annotator.worker.predictions import predict_with
from annotator.worker.runs import run_here
from annotator.worker.workspace import workspace_of
from tests.factories import answer, import_rows, make_project

LABELS = list(messages.LABELS)


def train(project, *, encode=False):
    if encode:
        run_here(project, "encode")
    number = run_here(project, "round")["version"]
    project.refresh_from_db()
    return project.versions.filter(number=number).first()


def rounds_waiting(project):
    return project.jobs.filter(kind="round", state="queued").count()


def answer_next(project, user, *labels):
    project.refresh_from_db()
    answer(lease_next(project, user).passage, user, *labels)


def test_the_status_says_when_the_first_model_is_being_trained(inbox):
    inbox.jobs.all().delete()
    assert "after a batch of answers" in status_of(inbox).model_note

    request_job(inbox, "round")

    assert "on its way" in status_of(inbox).model_note


def test_words_serve_until_the_encoder_has_caught_up(inbox):
    assert train(inbox).encoder == ""
    assert "TF-IDF" in status_of(inbox).model_note

    version = train(inbox, encode=True)

    assert "all-MiniLM-L6-v2" in status_of(inbox).model_note
    unseen = messages.texts()[24:]
    found = [row["labels"] for row in predict_with(version, unseen)]
    right = sum(labels == [LABELS[place % 4]] for place, labels in enumerate(found))
    assert right / len(unseen) > 0.7


def test_words_serve_for_good_when_the_encoder_cannot_be_had(inbox, tmp_path):
    want_encoder(inbox, str(tmp_path))
    with pytest.raises(Refused, match="safetensors"):
        run_here(inbox, "encode")

    assert train(inbox).trained_on == 24
    status = status_of(inbox)
    assert "the language model failed" in status.model_note
    assert "safetensors" in status.jobs[0].error


def test_the_queue_comes_with_the_models_guesses_best_first(inbox, lead):
    train(inbox)
    inbox.reserved_every = 1000

    lease = lease_next(inbox, lead)

    confidences = [guess.confidence for guess in suggestion_for(lease).guesses]
    assert lease.rank == 0
    assert confidences == sorted(confidences, reverse=True)
    assert not inbox.leases.filter(passage__final__isnull=False).exists()


def test_a_round_is_asked_for_after_each_full_batch(lead):
    project = make_project(messages.texts(), labels=LABELS)
    train(project)
    for place in range(9):
        answer_next(project, lead, LABELS[place % 4])
    assert rounds_waiting(project) == 0

    answer_next(project, lead, LABELS[0])

    assert rounds_waiting(project) == 1


def test_reserved_texts_stay_out_of_the_learners_pool(lead):
    project = make_project(messages.texts(), labels=LABELS, reserve=True)
    for place, passage in enumerate(project.passages.order_by("pk")):
        answer(passage, lead, LABELS[place % 4])
    reserved = {p.text for p in project.passages.filter(side=Side.RESERVED)}

    version = train(project)

    assert len(reserved) >= 20
    assert version.trained_on == 96 - len(reserved)
    assert reserved.isdisjoint(p.text for p in workspace_of(project).pool.passages)


def test_a_first_batch_of_one_class_waits_for_a_second(lead):
    project = make_project(messages.texts(), labels=["other", "x"])
    for _ in range(10):
        answer_next(project, lead, "other")
    train(project)
    assert "needs a second label" in status_of(project).model_note
    assert project.leases.filter(rank__isnull=False).count() > 10

    answer_next(project, lead, "x")

    assert rounds_waiting(project) == 1
    assert train(project).trained_on == 11
    assert "learnt from 11 answers" in status_of(project).model_note


def test_a_label_that_all_or_none_have_does_not_stop_the_others(lead):
    texts = reviews.texts()
    harbour = [text for text in texts if "harbour" in text]
    others = [text for text in texts if "harbour" not in text]
    rows = [{"text": text, "labels": ["all", "some"]} for text in harbour[:3]]
    rows += [{"text": text, "labels": ["all"]} for text in others[:7]]
    project = make_project(
        rows + harbour[3:] + others[7:],
        task="multilabel",
        labels=["all", "some", "none"],
    )

    found = predict_with(train(project), [harbour[0], others[0]])

    assert [sorted(row["labels"]) for row in found] == [["all", "some"], ["all"]]


def test_a_model_that_cannot_be_saved_leaves_the_last_good_one(inbox, lead, client):
    good = train(inbox)
    answer_next(inbox, lead, "Repair")
    models = Path(default_storage.path(good.folder)).parent
    models.rename(aside := models.with_name("aside"))
    models.write_text("a file, where a folder is needed")

    with pytest.raises(Refused):
        run_here(inbox, "round")

    client.force_login(lead)
    shown = client.get(reverse("status", args=[inbox.pk])).text
    assert "Training failed" in shown and "Not a directory" in shown
    assert "Try again" in shown and "Model 1 " in shown
    assert suggestion_for(lease_next(inbox, lead))

    models.unlink()
    aside.rename(models)
    failed = inbox.jobs.get(state="failed")
    client.post(reverse("retry-job", args=[inbox.pk, failed.pk]))
    assert rounds_waiting(inbox) == 1
    assert train(inbox).number == 2


def test_a_round_with_nothing_new_makes_no_new_model(inbox):
    assert train(inbox) == train(inbox)


def test_old_models_lose_their_files_but_a_pinned_one_stays(inbox, lead, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_MODELS", 1)
    first = train(inbox)
    pin_version(inbox, first.number)
    answer_next(inbox, lead, "Repair")
    second = train(inbox)
    answer_next(inbox, lead, "Payment")

    third = train(inbox)

    assert list(kept_versions(inbox)) == [third, first]
    assert not default_storage.exists(second.folder)
    assert inbox.versions.count() == 3
    assert status_of(inbox).version == first
    lease = inbox.leases.filter(rank=0).get()
    [suggested] = suggestion_for(lease).marks
    [row] = predict_with(first, [lease.passage.text])
    assert row["labels"] == [label_names(inbox)[suggested.label]]
    assert suggestion_for(lease).guesses[0].confidence == pytest.approx(
        row["confidence"], abs=1e-3
    )


def test_new_items_and_damaged_vectors_are_encoded_without_the_rest(inbox):
    train(inbox, encode=True)
    import_rows(inbox, [f"A new message about wheel {n}" for n in range(30)])
    train(inbox, encode=True)
    first, second = inbox.shards.order_by("pk")
    assert len(workspace_of(inbox).ids) == inbox.passages.filter(side=Side.POOL).count()

    Path(default_storage.path(first.path)).write_bytes(b"damaged")
    train(inbox, encode=True)

    assert second in inbox.shards.all()
    assert len(workspace_of(inbox).ids) == inbox.passages.filter(side=Side.POOL).count()


def test_a_model_from_before_a_merge_says_the_merged_label(inbox, lead):
    old = train(inbox)
    parcel = messages.texts()[0]
    assert predict_with(old, [parcel])[0]["labels"] == ["Delivery"]

    delivery, _, repair, _ = inbox.labels.all()
    merge_label(delivery, repair, lead)

    old.refresh_from_db()
    assert predict_with(old, [parcel])[0]["labels"] == ["Repair"]


def test_a_model_that_learnt_from_a_test_text_cannot_come_back(inbox):
    old = train(inbox)
    row = {"id": "test 1", "text": messages.texts()[0], "labels": ["Delivery"]}
    import_rows(inbox, [row], is_test_set=True)

    with pytest.raises(Refused, match="now in the test set"):
        pin_version(inbox, old.number)


def test_a_retired_label_is_never_predicted(inbox, lead):
    version, parcel = train(inbox), inbox.passages.order_by("pk").first().text
    [name] = predict_with(version, [parcel])[0]["labels"]

    change_label(inbox.labels.get(name=name), lead, retired=True)

    assert name not in predict_with(version, [parcel])[0]["labels"]
