import pytest
from django.core.files.base import ContentFile

from annotator.services.archives import receive_archive
from annotator.services.methods import method_of
from annotator.worker import trials
from modeling.methods import Method
from tests.experiments import topic_project, work_once
from tests.factories import make_user
from tests.file_helpers import exported

pytestmark = pytest.mark.django_db


@pytest.fixture
def lead():
    return make_user()


@pytest.fixture
def project(lead):
    return topic_project(lead=lead)


@pytest.fixture
def call(client, lead, project):
    client.force_login(lead)

    def send(method, address, body=None):
        url = f"/api/projects/{project.pk}/{address}"
        if body and "file" in body:
            return client.post(url, body)
        return getattr(client, method)(url, body, content_type="application/json")

    return send


def test_a_change_of_method_is_recorded_retrains_and_is_archived(call, project):
    wanted = {"model": "head", "unlabelled": ["vat"], "augmentation": ["eda"]}
    assert "head" in [
        part["key"] for part in call("get", "method/parts/").json()["model"]
    ]

    assert call("put", "method/", wanted).json().items() >= wanted.items()

    assert call("get", "method/").json()["slow"] is False
    assert project.jobs.get().kind == "round"
    assert project.events.latest("pk").text.startswith("changed the method to")
    project.refresh_from_db()
    archive = ContentFile(exported(project, "archive"), "a.zip")
    copy, _ = receive_archive(archive, lead=None, name="Copy")
    assert method_of(copy) == Method("head", ("vat",), ("eda",))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"model": "magic"}, "is no model"),
        ({"unlabelled": ["vat"]}, "needs a neural model"),
        ({"augmentation": ["tag-generation"]}, "does not serve"),
    ],
)
def test_a_method_that_cannot_work_is_refused_with_the_cause(
    call, project, body, cause
):
    reply = call("put", "method/", body)

    assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)
    assert not project.jobs.exists()


def test_only_an_admin_names_a_model_and_only_its_methods_use_it(call, project, lead):
    names = {"translation_model": "google-t5/t5-small"}
    assert call("patch", "method/names/", names).status_code == 403
    call("put", "method/", {"augmentation": ["back-translation"], **names})
    project.refresh_from_db()
    assert not method_of(project).translation_model
    lead.is_superuser = True
    lead.save()

    assert call("patch", "method/names/", names).json() == names

    project.refresh_from_db()
    assert method_of(project).translation_model == "google-t5/t5-small"
    call("put", "method/", {})
    project.refresh_from_db()
    assert method_of(project) == Method()


def test_a_vector_file_is_uploaded_and_removed(call):
    file = ContentFile("ship 0.5 1\nkök 1 0.5\n".encode(), "words.txt")

    assert call("post", "method/vectors/", {"file": file}).json() == {
        "vector_name": "words.txt"
    }
    assert call("delete", "method/vectors/").status_code == 204
    assert call("get", "method/options/").json() == {}


def test_a_comparison_is_started_followed_and_adopted_from(call, monkeypatch):
    def all_right_with_splicing(self, contender, number, share, progress):
        rows = self.folds[number].held_out
        return [self.answers[r] if "splicing" in contender.key else [] for r in rows]

    monkeypatch.setattr(trials.Trials, "predict", all_right_with_splicing)
    assert call("get", "comparison/").status_code == 404
    offers = {row["key"]: row for row in call("get", "comparison/offers/").json()}

    started = call("post", "comparison/", {"methods": ["default+splicing"]}).json()

    assert started["progress"]["seconds_left"] == (
        offers["default"]["seconds"] + offers["default+splicing"]["seconds"]
    )
    assert call("post", "comparison/cancel/").json()["state"] == "cancelled"
    assert call("post", "comparison/resume/").json()["state"] == "queued"
    work_once()
    done = call("get", "comparison/").json()
    assert done["state"] == "done"
    assert {each["winner"] for each in done["standings"]} == {"default+splicing"}
    assert done["standings"][0]["sizes"] == [6, 12, 24]
    assert call("post", "comparison/adopt/", {"method": "bert"}).status_code == 400
    call("post", "comparison/adopt/", {"method": "default+splicing"})
    assert call("get", "method/").json()["augmentation"] == ["splicing"]


def test_a_pretraining_is_started_followed_and_used(call, project):
    assert call("post", "pretraining/", {"steps": 0}).status_code == 400

    call("post", "pretraining/", {"from_scratch": True, "steps": 1})

    assert call("post", "pretraining/cancel/").json()["state"] == "cancelled"
    assert call("post", "pretraining/resume/").json()["state"] == "queued"
    work_once()
    done = call("get", "pretraining/").json()
    assert (done["state"], done["steps_done"]) == ("done", 1)
    assert done["after"]["next_sentence"] is None
    call("put", "pretraining/encoder/", {"encoder": done["encoder"]})
    project.refresh_from_db()
    assert project.wanted_encoder == done["encoder"]
