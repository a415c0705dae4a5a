"""Augmentation in a project: its rounds, and its previews through the API."""

import pytest

from annotator.models import HeldOutPredictions, Job, Side
from annotator.samples import messages
from annotator.services.differences import compare
from annotator.services.leases import lease_next
from annotator.services.methods import change_method
from annotator.worker.runs import run_here, work_through
from annotator.worker.versions import open_model
from tests.factories import answer, make_project
from tests.file_helpers import exported_rows


def ask(client, project, **body):
    address = f"/api/projects/{project.pk}/augmentations/preview/"
    return client.post(address, body, content_type="application/json")


def previewed(client, project, **body):
    assert ask(client, project, **body).status_code == 202
    work_through("slow")
    listed = client.get(f"/api/projects/{project.pk}/augmentations/").json()
    return {each["key"]: each for each in listed}


@pytest.fixture(autouse=True)
def signed_in(client, lead, db):
    client.force_login(lead)


@pytest.fixture
def inbox(inbox):
    inbox.jobs.all().delete()
    return inbox


def test_augmented_text_is_never_stored_queued_exported_or_scored(inbox, lead):
    reserved = list(inbox.passages.order_by("pk").values_list("pk", flat=True)[:8])
    inbox.passages.filter(pk__in=reserved).update(side=Side.RESERVED, served=True)
    passages = set(inbox.passages.values_list("pk", flat=True))
    exported = exported_rows(inbox)
    change_method(inbox, "eda+splicing", by=lead)

    version = inbox.versions.get(number=run_here(inbox, "round")["version"])

    assert len(open_model(version).head.regression.supports) > 3 * 16
    assert version.trained_on == 16
    assert set(inbox.passages.values_list("pk", flat=True)) == passages
    assert lease_next(inbox, lead).passage.item.text in messages.texts()
    assert exported_rows(inbox) == exported
    scored = HeldOutPredictions.objects.get(version=version).by_passage
    assert set(map(int, scored)) == set(reserved)


def test_the_quick_augmentations_are_previewed_together(client, inbox):
    real = {item.text for item in inbox.items.all()}

    found = previewed(client, inbox)

    eda, mixup = found["eda"]["result"], found["mixup"]["result"]
    assert eda["tried"] == 12
    assert all(sample["original"]["text"] in real for sample in eda["samples"])
    assert not any(sample["altered"]["text"] in real for sample in eda["samples"])
    shares = [part["share"] for part in mixup["samples"][0]["recipe"]]
    assert sum(shares) == pytest.approx(1)
    assert found["generation"]["result"] is None
    assert "tag-generation" not in found


def test_a_preview_reads_no_reserved_answer(client, inbox):
    reserved = list(inbox.passages.order_by("pk")[:12])
    inbox.passages.filter(pk__in=[p.pk for p in reserved]).update(side=Side.RESERVED)

    eda = previewed(client, inbox)["eda"]["result"]

    shown = {sample["original"]["text"] for sample in eda["samples"]}
    assert eda["tried"] == 6
    assert not shown & {passage.item.text for passage in reserved}


def test_a_new_preview_replaces_the_last(client, inbox):
    previewed(client, inbox)
    previewed(client, inbox)

    assert inbox.jobs.filter(kind="augmentation").get().state == Job.State.DONE


def test_a_preview_that_cannot_be_made_says_why(client, inbox, monkeypatch):
    monkeypatch.setattr("spacy.util.get_installed_models", list)

    tree = previewed(client, inbox, augmentation="tree")["tree"]

    assert "python -m spacy download en_core_web_sm" in tree["problem"]
    assert tree["result"] is None


def test_a_preview_of_spans_shows_them_in_place(client, lead):
    texts = [f"On day {n} she flew to Oslo with her father." for n in range(10, 22)]
    project = make_project(texts, task="spans", labels=["city"], lead=lead)
    for passage in project.passages.all():
        answer(passage, lead, ("city", 22, 26))
    project.jobs.all().delete()

    altered = previewed(client, project)["gender"]["result"]["samples"][0]["altered"]

    assert altered["text"].endswith(" he flew to Oslo with his mother.")
    assert [(m["start"], m["end"], m["text"]) for m in altered["marks"]] == [
        (21, 25, "Oslo")
    ]


def test_a_preview_is_refused_for_an_unknown_name_or_too_few_answers(
    client, inbox, lead
):
    unknown = ask(client, inbox, augmentation="tag-generation")
    early = ask(client, make_project(["one", "two"], lead=lead))

    assert "Choose from: eda, tfidf" in unknown.text
    assert "needs 10 answers" in early.text


def test_a_comparison_marks_what_changed_and_shortens_the_rest():
    middle = "word " * 50

    old, new = compare(f"A cat {middle}sat.", f"A dog {middle}sat down.")

    assert [piece.text for piece in old if piece.changed] == ["cat"]
    assert [piece.text for piece in new if piece.changed] == ["dog", "down"]
    assert "".join(piece.text for piece in new).count("word") == 23
