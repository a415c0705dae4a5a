import pytest
from django.urls import reverse

from annotator.models import ApiToken, User
from annotator.services.accounts import create_token, setup_token
from tests.factories import PASSWORD, make_user

pytestmark = pytest.mark.django_db


def sign_up(client, token, name):
    fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return client.post(reverse("setup", args=[token]), fields, follow=True)


def test_the_setup_link_makes_one_admin_and_then_stops_working(client):
    assert "Or try a demo" in sign_up(client, setup_token(), "first").text
    client.logout()
    assert "has been used" in sign_up(client, setup_token(), "second").text
    assert list(User.objects.values_list("username", "is_superuser")) == [
        ("first", True)
    ]


def test_a_guessed_setup_link_makes_nobody(client):
    sign_up(client, "0" * 32, "guesser")
    assert not User.objects.exists()


def test_wrong_passwords_lock_out_that_name_and_not_the_address(client):
    locked, other = make_user(), make_user()

    def sign_in(user, password):
        fields = {"username": user.username, "password": password}
        return client.post(reverse("sign-in"), fields).status_code

    for _ in range(10):
        sign_in(locked, "wrong")

    assert sign_in(locked, PASSWORD) == 429
    assert sign_in(other, PASSWORD) == 302


def test_a_token_works_until_it_is_revoked_and_is_not_stored(client):
    user = make_user()
    token = create_token(user, "script")
    headers = {"Authorization": f"Token {token}"}
    assert client.get("/api/projects/", headers=headers).status_code == 200
    assert token not in str(ApiToken.objects.values().get())

    client.force_login(user)
    client.post(reverse("revoke-token", args=[user.tokens.get().pk]))
    client.logout()

    assert client.get("/api/projects/", headers=headers).status_code == 401


def test_an_expired_session_sends_the_whole_page_to_sign_in(client):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://x/projects/1/label/"}
    response = client.get("/projects/1/status/", headers=headers)
    assert response["HX-Redirect"] == "/sign-in/?next=/projects/1/label/"
