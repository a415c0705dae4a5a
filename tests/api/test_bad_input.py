"""Whatever is sent, the API answers as its schema says, and never with a 500."""

import json
import re
from base64 import b64encode

import pytest
from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft4Validator

from annotator.models import Role
from annotator.services import undoing
from tests.factories import make_project, make_user, numbered

pytestmark = pytest.mark.django_db

ODD_NUMBERS = [-1, 2**31, 2**63, 10**30, 1.5]
ODD_TEXTS = ["", "\0", "\ud800", "a\"b'\\", "0", "$[", "x" * 300]


@pytest.fixture
def project(client):
    project = make_project(numbered(4), task="spans")
    project.links_mentions = True
    project.save()
    client.force_login(make_user(project, Role.LEAD))
    return project


@pytest.fixture
def send(client, project):
    def request(method, address, body=None):
        return client.generic(
            method,
            f"/api/projects/{project.pk}/{address}",
            body if isinstance(body, str) else json.dumps(body),
            content_type="application/json",
        )

    return request


def good_requests(project):
    passage, origin = project.passages.earliest("pk"), project.imports.get().pk
    document, label = f"documents/{passage.item_id}/", project.labels.latest("pk").pk
    spans = {"spans": [{"start": 0, "end": 4, "label": "a"}]}
    marks = {"passage": passage.pk, **spans}
    chosen = {"user": project.memberships.get().user_id, "count": 1, "origin": origin}
    return [
        ("POST", "assignments/", chosen),
        ("POST", "assignments/", chosen | {"meta": {"k": "v"}, "items": [1]}),
        ("POST", "answers/", marks | {"seconds": 1}),
        ("POST", "reviews/", marks | {"seen": 2**30}),
        ("POST", "bulk-answers/", {"answers": [marks]}),
        ("POST", "comments/", {"passage": passage.pk, "text": "Why?"}),
        ("POST", "known-answers/", {"origin": origin}),
        ("PUT", f"{document}passages/{passage.pk}/", spans),
        ("PUT", f"{document}chains/", {"chains": [[[0, 4]]]}),
        ("POST", f"{document}chains/suggested/", spans),
        ("POST", f"{document}repeats/", {"start": 0, "end": 4}),
        ("POST", "rules/", {"kind": "pattern", "label": "a", "text": "t.xt"}),
        ("POST", "labels/", {"name": "c", "key": "k", "hue": 1, "group": "g"}),
        ("POST", "labels/many/", {"labels": [{"name": "d", "description": "e"}]}),
        ("POST", f"labels/{label}/merge/", {"into": label}),
        ("POST", "invitations/", {"role": "reviewer", "note": "For Ann"}),
        ("POST", "exports/", {"origin": origin, "anonymising": {"hide": ["a"]}}),
        ("POST", "pretraining/", {"steps": 5}),
        ("POST", f"imports/{origin}/preview/", {"encoding": "utf-8", "sheet": "a"}),
        ("POST", f"imports/{origin}/preview/", {"format": "csv", "header_line": 1}),
    ]


def spoilt(value):
    """Copies of it, each with one key or value made odd."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: odd} for odd in spoilt(part))
        yield from (value | {odd: "v"} for odd in ODD_TEXTS)
    elif isinstance(value, list):
        yield from ([odd, *value[1:]] for odd in spoilt(value[0]))
    else:
        yield from ODD_TEXTS if isinstance(value, str) else ODD_NUMBERS


def with_nulls(part):
    """OpenAPI's `nullable`, as JSON Schema says it."""
    return {"anyOf": [{"type": "null"}, part]} if part.pop("nullable", False) else part


@pytest.fixture(scope="module")
def schema():
    described = SchemaGenerator().get_schema(public=True)
    return json.loads(json.dumps(described), object_hook=with_nulls)


def assert_described(response, schema):
    path = "/" + response.resolver_match.route.replace("<int:", "{").replace(">", "}")
    named = schema["paths"][path][response.request["REQUEST_METHOD"].lower()][
        "responses"
    ]
    status = "4XX" if response.status_code // 100 == 4 else str(response.status_code)
    assert status in named.keys() - {"503"}, path
    if shape := named[status]["content"].get("application/json"):
        whole = shape["schema"] | {"components": schema["components"]}
        Draft4Validator(whole).validate(response.json())


def test_good_and_spoilt_requests_are_answered_as_the_schema_says(
    project, send, schema
):
    for method, address, body in good_requests(project):
        for each in [body, *spoilt(body)]:
            assert_described(send(method, address, each), schema)

    for path, operations in schema["paths"].items():
        address = path.removeprefix("/api/projects/{project_id}/")
        if "get" in operations and "{" not in address and address[:1] != "/":
            assert_described(send("GET", address), schema)


def test_every_address_answers_options(send, schema):
    for path in schema["paths"]:
        if address := path.partition("{project_id}/")[2]:
            assert send("OPTIONS", re.sub(r"\{\w+\}", "1", address)).status_code == 200


def test_a_form_with_too_many_fields_is_refused_in_json(client, project, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 2

    response = client.post(
        f"/api/projects/{project.pk}/assignments/", {"items": [1] * 9}
    )

    assert (response.status_code, list(response.json())) == (400, ["detail"])


@pytest.mark.parametrize("position", ["p=x", "p=1.5", "p=" + "9" * 30, "o=-1"])
def test_a_made_up_cursor_gives_a_refusal_or_an_empty_page(send, position):
    response = send("GET", "items/?cursor=" + b64encode(position.encode()).decode())

    assert response.status_code == 404 or response.json()["results"] == []


@pytest.mark.parametrize("depth", [1000, 100_000])
def test_a_body_that_is_nested_too_deep_is_refused(send, depth):
    body = '{"role": ' + "[" * depth + "]" * depth + "}"

    assert send("POST", "invitations/", body).status_code == 400


@pytest.mark.parametrize("address", ["members", "assignments", "labels", "imports"])
def test_an_id_that_no_column_could_hold_names_nothing(send, address):
    assert send("DELETE", f"{address}/{2**63}/").status_code in (204, 404)


def test_an_unknown_address_is_refused_in_json(send):
    response = send("GET", "labels/-1/impact/")

    assert (response.status_code, list(response.json())) == (404, ["detail"])


def test_a_misspelt_option_of_anonymising_is_refused(send):
    response = send("POST", "exports/", {"anonymising": {"hides": ["Ann"]}})

    assert "“hides” is none of these options" in response.json()["detail"]


def test_an_undone_import_has_no_preview(project, send):
    undoing.undo(origin := project.imports.get())

    response = send("POST", f"imports/{origin.pk}/preview/", {})

    assert "no longer kept" in response.json()["detail"]
