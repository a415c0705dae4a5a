import json

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotator.models import Item, Project, Role
from annotator.samples import SAMPLES
from annotator.services.reserve import reserved_passages
from annotator.worker.runs import run_here
from modeling.scoring.intervals import MIN_PASSAGES
from tests.factories import answer, make_project, make_user, numbered

pytestmark = pytest.mark.django_db


@pytest.fixture
def lead(client):
    client.force_login(user := make_user())
    return user


def test_a_new_project_takes_a_pasted_list_and_its_maker_leads_it(client, lead):
    fields = {
        "name": " Mail ",
        "kind": "multilabel",
        "labels": "Late\r\n\r\n late \nLost",
    }
    client.post(reverse("new-project"), fields)

    project = Project.objects.get(name="Mail", memberships__role=Role.LEAD)
    assert [label.name for label in project.labels.all()] == ["Late", "Lost"]
    assert "exists" in client.post(reverse("new-project"), fields).text
    assert Project.objects.count() == 1


@pytest.mark.parametrize("kind", SAMPLES)
def test_each_demo_is_marked_and_is_large_enough_for_a_score(client, lead, kind):
    for _ in range(2):
        waiting = client.post(reverse("try-sample", args=[kind]), follow=True).text
    project = Project.objects.latest("pk")
    assert "Sample data" in waiting and "on their way" in waiting

    run_here(project, "import", subject=project.imports.get().pk)

    assert project.name == f"{SAMPLES[kind].name} 2"
    assert project.items.count() == len(SAMPLES[kind].texts())
    assert reserved_passages(project).count() >= MIN_PASSAGES
    assert 'id="answer"' in client.get(reverse("label", args=[project.pk])).text


def test_deleting_a_project_needs_its_name_and_takes_its_files(
    client, lead, django_capture_on_commit_callbacks
):
    project, other = make_project(numbered(3), lead=lead), make_project(numbered(2))
    answer(project.passages.first(), lead, "a")
    address = reverse("delete-project", args=[project.pk])

    client.post(address, {"confirmation": "something else"})
    assert default_storage.exists(project.folder)
    with django_capture_on_commit_callbacks(execute=True):
        client.post(address, {"confirmation": project.name})

    assert list(Project.objects.all()) == [other]
    assert Item.objects.count() == 2
    assert not default_storage.exists(project.folder)


def test_only_an_admin_may_name_an_encoder(client, lead):
    project = make_project(numbered(3), lead=lead)
    address = reverse("change-encoder", args=[project.pk])
    body = {"encoder": "some/model", "name": "Renamed"}

    assert client.post(address, {"encoder-name": "some/model"}).status_code == 403
    refused = client.patch(f"/api/projects/{project.pk}/", body, "application/json")
    assert refused.status_code == 403
    assert Project.objects.filter(name=project.name, wanted_encoder="").exists()

    client.force_login(make_user(is_superuser=True))
    client.post(address, {"encoder-name": "some/model"})
    assert Project.objects.get().wanted_encoder == "some/model"


@pytest.mark.parametrize("action", ["export_jsonl", "export_csv"])
def test_the_admin_streams_an_export(client, action):
    project = make_project([{"id": "007", "text": "Hello", "labels": ["a"]}, "Unread"])
    client.force_login(make_user(is_superuser=True, is_staff=True))

    response = client.post(
        reverse("admin:annotator_project_changelist"),
        {"action": action, "_selected_action": [project.pk]},
    )

    *_, row = b"".join(response.streaming_content).decode().splitlines()
    if action == "export_csv":
        assert row.split(",")[1:] == ["Hello", "a"]
    else:
        assert json.loads(row) == {"id": "007", "text": "Hello", "labels": ["a"]}
