import json
import logging

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from annotator.models import Worker
from annotator.monitoring import probes
from annotator.monitoring.logs import JsonFormatter, TextFormatter
from annotator.services import accounts
from annotator.services.accounts import setup_token
from annotator.services.jobs import PRESUMED_DEAD_AFTER, QUEUES, request_job
from tests.factories import make_project, make_user, numbered

pytestmark = pytest.mark.django_db

BEARER = {"Authorization": "Bearer a token"}


def failing(error):
    def fail(*arguments):
        raise error

    return fail


def test_healthz_names_a_dead_worker_and_logs_no_error(client, caplog):
    for queue in QUEUES:
        Worker.objects.create(queue=queue, seen_at=timezone.now())
    assert client.get("/healthz", headers={"Host": "192.0.2.1"}).json()["ready"]
    long_ago = timezone.now() - PRESUMED_DEAD_AFTER
    Worker.objects.filter(queue="rounds").update(seen_at=long_ago)

    reply = client.get("/healthz")

    assert reply.status_code == 503
    assert "rounds" in reply.json()["queues_without_a_worker"]
    assert not caplog.records


def test_healthz_tells_of_a_lost_database(client, monkeypatch):
    monkeypatch.setattr(probes, "silent_queues", failing(OperationalError()))

    reply = client.get("/healthz")

    assert (reply.status_code, reply.json()["database"]) == (503, "unreachable")


def test_metrics_are_off_by_default_and_then_need_their_token(settings):
    assert Client().get("/metrics", headers=BEARER).status_code == 404
    settings.METRICS_TOKEN = "a token"
    admin = Client()
    admin.force_login(make_user(is_superuser=True))

    assert admin.get("/metrics").status_code == 401
    assert (
        admin.get("/metrics", headers={"Authorization": "Bearer x"}).status_code == 401
    )


def test_metrics_tell_of_requests_queues_and_items(settings, client):
    settings.METRICS_TOKEN = "a token"
    project = make_project(numbered(3))
    project.jobs.all().delete()
    request_job(project, "round")
    client.get("/sign-in/")

    text = client.get("/metrics", headers=BEARER).content.decode()

    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["handful_requests_total", "GET", "/sign-in/", "200"] >= 1
    assert values["handful_jobs", "rounds", "queued"] == 1
    assert values["handful_worker_up", "rounds"] == 0
    assert values["handful_items",] == 3


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
def test_logs_hold_no_token_query_or_text(formatter, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "annotator")
    text = "a private remark"
    monkeypatch.setattr(accounts, "opens_setup", failing(KeyError(text)))
    client = Client(raise_request_exception=False, enforce_csrf_checks=True)

    client.get(f"/setup/{setup_token()}/", {"q": text})
    client.post(f"/setup/{setup_token()}/", {"username": text})
    Client().post("/sign-in/", {"username": text, "password": text})

    written = "\n".join(map(formatter.format, caplog.records))
    assert "KeyError" in written and "CSRF" in written and "AXES" in written
    assert "/setup/<str:token>/" in written
    assert setup_token() not in written
    assert "private" not in written


def test_a_request_is_one_line_of_json(client, caplog):
    caplog.set_level(logging.INFO, "annotator")

    client.get("/projects/7/")

    [line] = (json.loads(JsonFormatter().format(record)) for record in caplog.records)
    assert (line["level"], line["project"], line["status"]) == ("INFO", 7, 302)
