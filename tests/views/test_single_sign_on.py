import pytest
from django.contrib.auth import get_user
from django.test import Client
from joserfc.jwk import ECKey

from annotator.models import Role, User
from annotator.services.invitations import invite
from tests.factories import make_project, make_user

pytestmark = pytest.mark.django_db


def sign_on(provider, client=None, **errand):
    """Return who is signed in afterwards, and the last page."""
    client = client or Client()
    there = client.post("/sign-in/provider/", errand)["HX-Redirect"]
    page = client.get(provider.authorize(there), follow=True)
    return get_user(client), page


def test_without_a_provider_there_is_no_trace_of_it(client):
    assert "single sign-on" not in client.get("/sign-in/").text
    assert client.post("/sign-in/provider/").status_code == 404


def test_an_invited_person_gets_an_account_and_can_come_back(provider):
    lead = make_user()
    project = make_project(lead=lead)

    user, _ = sign_on(provider, invitation=invite(project, Role.REVIEWER, by=lead)[1])

    assert project.memberships.get(user=user).role == Role.REVIEWER
    provider.claims["preferred_username"] = "renamed"
    again, page = sign_on(provider, next="/account/")
    assert (again, page.request["PATH_INFO"]) == (user, "/account/")


def test_the_uninvited_get_no_account_unless_the_operator_admits_all(
    provider, settings
):
    user, page = sign_on(provider)
    assert user.is_anonymous and "no account here" in page.text

    settings.OIDC_ADMITS_ALL = True
    user, page = sign_on(provider, next="//elsewhere.invalid/")
    assert (user.username, page.redirect_chain) == ("visitor", [("/", 302)])


def test_the_same_name_does_not_open_an_existing_account(provider, settings):
    settings.OIDC_ADMITS_ALL = True
    make_user(username="Visitor", is_superuser=True)

    user, _ = sign_on(provider)

    assert (user.username, user.is_superuser) == ("visitor-2", False)


def test_an_account_can_be_connected_by_its_owner_and_switched_off(provider, client):
    owner = make_user()
    client.force_login(owner)
    sign_on(provider, client)
    assert sign_on(provider)[0] == owner

    client.force_login(make_user())
    assert "belongs to another" in sign_on(provider, client)[1].text

    User.objects.filter(pk=owner.pk).update(is_active=False)
    assert "switched off" in sign_on(provider)[1].text


@pytest.mark.parametrize("fault", ["iss", "aud", "nonce", "exp", "signature"])
def test_a_token_that_does_not_hold_is_refused(provider, settings, fault):
    settings.OIDC_ADMITS_ALL = True
    if fault == "signature":
        provider.signing_key = ECKey.generate_key("P-256")
    else:
        provider.claims[fault] = 1 if fault == "exp" else "another"

    user, page = sign_on(provider)

    assert user.is_anonymous and "did not work" in page.text


def test_a_reply_meant_for_another_browser_is_refused(provider, settings, client):
    settings.OIDC_ADMITS_ALL = True
    back = provider.authorize(Client().post("/sign-in/provider/")["HX-Redirect"])

    assert "did not work" in client.get(back, follow=True).text
    assert not User.objects.exists()
