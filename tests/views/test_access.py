"""Every address, with every method, for every role, a stranger and nobody."""

import re
from typing import NamedTuple

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from annotator.api.base import ProjectEndpoint
from annotator.models import Role
from annotator.services.answers import answers_by
from tests.factories import answer, make_project, make_user, marks, numbered
from tests.queueing import final_names, next_passage

ANYONE, SIGNED_IN, ADMIN = "anyone", "signed in", "admin"

# An address under a project declares its rule on its view. Any other goes here.
OUTSIDE_A_PROJECT = {
    "setup/<str:token>/": ANYONE,
    "join/<str:token>/": ANYONE,
    "reset/<uidb64>/<token>/": ANYONE,
    "sign-in/": ANYONE,
    "sign-in/provider/": ANYONE,
    "sign-in/provider/done/": ANYONE,
    "": SIGNED_IN,
    "sign-out/": SIGNED_IN,
    "account/": SIGNED_IN,
    "account/password/": SIGNED_IN,
    "account/tokens/<int:token_id>/revoke/": SIGNED_IN,
    "projects/new/": SIGNED_IN,
    "projects/sample/<slug:kind>/": SIGNED_IN,
    "api/docs/": SIGNED_IN,
    "api/schema/": SIGNED_IN,
    "api/join/": SIGNED_IN,
    "api/projects/": SIGNED_IN,
    "api/tokens/": SIGNED_IN,
    "api/tokens/<int:token_id>/": SIGNED_IN,
    "projects/restore/": ADMIN,
    "api/projects/restore/": ADMIN,
    "accounts/<int:user_id>/reset-link/": ADMIN,
    "api/accounts/<int:user_id>/reset-link/": ADMIN,
}
# Under a project, yet not even for its lead.
ADMINS_ALONE = [
    "projects/<int:project_id>/encoder/",
    "projects/<int:project_id>/model/method/names/",
    "api/projects/<int:project_id>/method/names/",
]


class Address(NamedTuple):
    route: str
    method: str
    rule: Role | str | None

    def url(self, project):
        url = "/" + self.route.replace("<int:project_id>", str(project.pk))
        return re.sub("<.*?>", "999999", url)


def routes(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        if not isinstance(entry, URLResolver):
            yield route, entry.callback
        elif entry.app_name != "admin":
            yield from routes(entry.url_patterns, route)


def addresses():
    for route, view in routes(get_resolver().url_patterns):
        endpoint = getattr(view, "cls", None)
        methods = ["get", "post"]
        if endpoint:
            methods = [
                m for m in [*methods, "put", "patch", "delete"] if hasattr(endpoint, m)
            ]
        for method in methods:
            rule = getattr(view, "needs", OUTSIDE_A_PROJECT.get(route))
            if endpoint and issubclass(endpoint, ProjectEndpoint):
                rule = (
                    endpoint.needs_to_read
                    if method == "get"
                    else endpoint.needs_to_write
                )
            yield Address(route, method, rule)


def client_of(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def visit(client, address, project):
    """Return the reply and what it wrote, which is then rolled back."""
    cookies = dict(client.cookies)
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        reply = client.generic(address.method.upper(), address.url(project))
        transaction.set_rollback(True)
    client.cookies.update(cookies)  # It may have signed out.
    writes = ("INSERT", "UPDATE", "DELETE")
    return reply, [query for query in queries if query["sql"].startswith(writes)]


def test_every_address_has_a_rule_and_every_listed_rule_an_address():
    found = list(addresses())

    assert [address.route for address in found if address.rule is None] == []
    assert set(OUTSIDE_A_PROJECT) <= {address.route for address in found}
    assert not [route for route in OUTSIDE_A_PROJECT if "project_id" in route]


def test_nobody_gets_past_the_sign_in_page(db):
    project, client = make_project(), client_of(None)

    for address in addresses():
        reply, writes = visit(client, address, project)

        is_turned_away = reply.status_code == 401 or "/sign-in/?next=" in reply.get(
            "Location", ""
        )
        assert is_turned_away == (address.rule != ANYONE), address
        assert not (is_turned_away and writes), address


@pytest.mark.parametrize(
    "role", [None, *Role], ids=lambda r: r.label if r else "Stranger"
)
def test_a_role_opens_what_it_should_and_nothing_else(db, role):
    project = make_project(numbered(3))
    user = make_user(project if role else None, role)
    make_project(lead=user)  # Leading another project counts for nothing here.
    client = client_of(user)

    for address in addresses():
        refusal = None
        if isinstance(address.rule, Role) and (role or 0) < address.rule:
            refusal = 403 if role else 404
        reply, writes = visit(client, address, project)

        if refusal:
            assert (reply.status_code, writes) == (refusal, []), address
        elif address.rule == ADMIN or address.route in ADMINS_ALONE:
            assert reply.status_code in (403, 405) and not writes, address
        else:
            assert reply.status_code not in (401, 403), address


def test_the_admin_site_is_closed_to_a_lead(db):
    client = client_of(make_user(make_project(), Role.LEAD))
    pages = [
        f"/admin/{m._meta.app_label}/{m._meta.model_name}/"
        for m in admin.site._registry
    ]

    for page in ["/admin/", *pages]:
        assert "login" in client.get(page)["Location"]


def test_people_see_only_their_own_projects(db):
    mine, other = make_project(), make_project()
    client = client_of(make_user(mine))

    assert [row["id"] for row in client.get("/api/projects/").json()["results"]] == [
        mine.pk
    ]
    assert other.name not in client.get("/").text


def test_an_annotator_cannot_review_export_or_touch_anothers_answer(db):
    project = make_project(numbered(2))
    a, b = make_user(project), make_user(project)
    passage = next_passage(project, b)
    given = answer(passage, b, "a")
    client, root = client_of(a), f"/projects/{project.pk}"
    other_label = {
        "marks": f"[[{marks(project, 'b')[0].label}, null, null]]",
        "seen": given.pk,
    }
    in_api = {"passage": passage.pk, "labels": ["b"]}

    replies = [
        client.get(f"{root}/review/"),
        client.get(f"{root}/review/{passage.pk}/"),
        client.get(f"{root}/export/"),
        client.get(f"{root}/labels/"),
        client.post(f"{root}/review/{passage.pk}/settle/", other_label),
        client.get(f"/api{root}/review-queue/"),
        client.get(f"/api{root}/passages/{passage.pk}/answers/"),
        client.get(f"/api{root}/export/"),
        client.post(f"/api{root}/labels/", {"name": "c"}),
        client.post(f"/api{root}/reviews/", in_api),
    ]
    unseen = [
        client.get(f"{root}/history/{passage.pk}/"),
        client.post(f"{root}/passages/{passage.pk}/answer/", other_label),
        client.post(f"{root}/passages/{passage.pk}/comment/", {"flag": "true"}),
        client.post(f"{root}/answers/{given.pk}/undo/"),
        client.post(f"/api{root}/answers/", in_api),
        client.delete(f"/api{root}/answers/{given.pk}/"),
    ]

    assert [reply.status_code for reply in replies] == [403] * len(replies)
    assert [reply.status_code for reply in unseen] == [404] * len(unseen)
    assert final_names(passage) == ["a"]

    reviewer = client_of(make_user(project, Role.REVIEWER))
    assert reviewer.post(f"/api{root}/reviews/", in_api).status_code == 201
    assert final_names(passage) == ["b"]
    assert list(answers_by(b, project)) == [given]
    history = reviewer.get(f"/api{root}/passages/{passage.pk}/answers/").json()[
        "answers"
    ]
    assert [(row["labels"], row["overruled"]) for row in history] == [
        (["a"], True),
        (["b"], False),
    ]
