import json

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from annotator.formats.options import ReadOptions
from annotator.services import import_previews
from annotator.services.imports import receive_files
from tests.factories import make_project, make_user

SPANS = {"text": "To Tartu", "spans": [{"start": 3, "end": 8, "label": "a"}], "z": 1}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("task", "name", "content"),
    [
        ("classify", "rows.csv", "text;label;zone;age\nlate;a;N;3\n;b;S;4\n"),
        ("spans", "rows.jsonl", json.dumps(SPANS)),
    ],
)
def test_the_worker_gives_a_large_file_the_same_preview(
    task, name, content, worker, monkeypatch
):
    file = ContentFile(content.encode(), name=name)
    origin = receive_files(make_project(task=task), [file], author=None)
    options = ReadOptions(text_columns=("text",))
    here = import_previews.preview_import(origin, options)
    monkeypatch.setattr(import_previews, "MOST_BYTES_HERE", 0)
    worker.start()

    there = import_previews.preview_import(origin, options)

    assert there.to_json() == here.to_json()
    assert there.choices == here.choices
    assert repr(there.records[0].spans) == repr(here.records[0].spans)


def test_a_large_file_is_previewed_with_no_worker_too(db, monkeypatch):
    monkeypatch.setattr(import_previews, "MOST_BYTES_HERE", 0)
    file = ContentFile(b"text\nlate\n", name="rows.csv")
    origin = receive_files(make_project(), [file], author=None)

    assert import_previews.preview_import(origin, ReadOptions()).records


def test_a_page_that_refuses_does_not_lead_back_to_itself(db, client):
    project = make_project(lead=(lead := make_user()))
    page = reverse("import", args=[project.pk, project.imports.create().pk])
    client.force_login(lead)

    reply = client.get(page, HTTP_REFERER=f"http://testserver{page}", follow=True)

    assert reply.status_code == 200 and "no longer kept" in reply.text
