import re
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from annotator.models import Invitation, Role, User
from annotator.services.accounts import create_token
from annotator.services.errors import Refused
from annotator.services.invitations import accept, invitation_with, invite
from annotator.services.people import change_role, member_with, remove_member
from tests.factories import PASSWORD, make_project, make_user
from tests.queueing import at_once, final_names, work

NEW_PASSWORD = "another long password"


@pytest.fixture
def lead(db):
    return make_user()


@pytest.fixture
def project(lead):
    return make_project(["only"], lead=lead)


def link_to(project, lead, role=Role.ANNOTATOR):
    return f"/join/{invite(project, role, by=lead)[1]}/"


def sign_up(link, name):
    account = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return Client().post(link, account, follow=True)


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def test_a_link_lets_one_new_person_in_however_often_it_is_opened(
    project, lead, client
):
    link = link_to(project, lead, Role.REVIEWER)
    client.get(link)

    assert "only" in sign_up(link, "first").text
    assert sign_up(link, "second").status_code == 404
    assert roles(project) == {lead.username: Role.LEAD, "first": Role.REVIEWER}
    assert not User.objects.filter(username="second").exists()


def test_a_taken_name_does_not_spend_the_link(project, lead):
    link = link_to(project, lead)

    assert "already exists" in sign_up(link, lead.username).text
    assert sign_up(link, "free").status_code == 200


def test_an_expired_link_is_refused(project, lead):
    link = link_to(project, lead)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert sign_up(link, "late").status_code == 404


def test_a_lead_who_tries_a_link_keeps_both_the_role_and_the_link(
    project, lead, client
):
    link, other = link_to(project, lead), make_user()
    for user in (lead, other):
        client.force_login(user)
        client.post(link)

    assert roles(project) == {lead.username: Role.LEAD, other.username: Role.ANNOTATOR}


def test_two_who_use_a_link_at_the_same_instant_do_not_both_get_in(transactional_db):
    lead = make_user()
    project = make_project(lead=lead)
    token = invite(project, Role.ANNOTATOR, by=lead)[1]

    def joining(name, invitation):
        def join(project):
            with suppress(Refused):
                accept(invitation, User(username=name))

        return join

    at_once(project, *(joining(name, invitation_with(token)) for name in "abc"))

    assert project.memberships.count() == User.objects.count() == 2


def test_removing_a_person_keeps_their_answers_and_ends_their_access(
    project, lead, client
):
    other = make_user(project, Role.LEAD)
    [passage] = work(project, other, "a")
    way_back, token = link_to(project, other), create_token(other, "script")

    remove_member(member_with(project, other.pk), by=lead)

    assert final_names(passage) == ["a"]
    headers = {"Authorization": f"Token {token}"}
    assert (
        client.get(f"/api/projects/{project.pk}/", headers=headers).status_code == 404
    )
    assert client.get(way_back).status_code == 404


def test_the_last_lead_cannot_step_down_or_leave(project, lead):
    member = member_with(project, lead.pk)

    with pytest.raises(Refused, match="needs a lead"):
        change_role(member, Role.REVIEWER, by=lead)
    with pytest.raises(Refused, match="needs a lead"):
        remove_member(member, by=lead)


def test_a_revoked_token_stops_working(lead, client):
    headers = {"Authorization": f"Token {create_token(lead, 'script')}"}
    [token] = client.get("/api/tokens/", headers=headers).json()["results"]

    client.delete(f"/api/tokens/{token['id']}/", headers=headers)

    assert client.get("/api/tokens/", headers=headers).status_code == 401


def set_password(link):
    client = Client()
    page = client.get(link, follow=True)
    chosen = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    return client.post(page.request["PATH_INFO"], chosen)


def test_an_admins_link_resets_a_password_once_and_lifts_a_lockout(
    lead, client, settings
):
    def sign_in(password):
        return Client().post("/sign-in/", {"username": lead, "password": password})

    for _ in range(settings.AXES_FAILURE_LIMIT):
        refused = sign_in("a wrong guess")
    assert refused.status_code == 429
    old_session = Client()
    old_session.force_login(lead)
    client.force_login(make_user(is_superuser=True))
    link = re.search(
        "http://[^<]+", client.post(f"/accounts/{lead.pk}/reset-link/").text
    )[0]

    set_password(link)

    assert sign_in(NEW_PASSWORD).status_code == 302
    assert "sign-in" in old_session.get("/")["Location"]
    assert "no longer works" in set_password(link).text


def test_the_command_gives_its_link_at_the_public_address(lead, settings):
    settings.PUBLIC_URL = "https://labels.example.org"

    call_command("reset_password", lead.username, stdout=(out := StringIO()))

    assert out.getvalue().startswith("https://labels.example.org/")


def test_the_command_gives_a_link_to_an_admin_who_is_locked_out(lead):
    call_command("reset_password", lead.username, stdout=(out := StringIO()))

    set_password(out.getvalue().strip().removeprefix("http://127.0.0.1:8000"))

    lead.refresh_from_db()
    assert lead.check_password(NEW_PASSWORD)
