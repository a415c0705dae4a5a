import pytest
from django.core.files.base import ContentFile
from django.test import Client
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from annotator import limits
from annotator.models import RequestCount
from annotator.services.accounts import create_token
from annotator.services.rates import REPORTS_PER_LIMIT, Rates
from tests.factories import make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 6015

        def time(self):
            return self.now

    monkeypatch.setattr(limits, "time", stopped := Clock())
    return stopped


def statuses(client, count, address="/api/projects/", **options):
    return [client.get(address, **options).status_code for _ in range(count)]


def signed_in(user):
    (client := Client()).force_login(user)
    return client


def test_an_account_has_one_allowance_for_pages_tokens_and_processes(settings, clock):
    settings.REQUESTS_A_MINUTE = 20
    user = make_user()
    browser = signed_in(user)  # Each client has its own middleware, as a process has.
    script = Client(headers={"Authorization": f"Token {create_token(user, 'mine')}"})
    assert statuses(browser, 10, "/") + statuses(script, 10) == [200] * 20

    page, api = browser.get("/"), script.get("/api/projects/")

    assert (page.status_code, page["Retry-After"]) == (429, "45")
    assert "over 20 requests a minute" in api.json()["detail"]
    assert statuses(signed_in(make_user()), 1) == [200]
    clock.now += 45
    assert statuses(script, 1) == [200]


def test_strangers_are_counted_by_address_whatever_token_they_try(settings, clock):
    settings.REQUESTS_A_MINUTE = 30
    client = Client()

    tries = [
        client.get("/api/projects/", headers={"Authorization": f"Token {n}"})
        for n in range(4)
    ]

    assert [reply.status_code for reply in tries] == [401, 401, 401, 429]
    assert statuses(client, 1, "/sign-in/", REMOTE_ADDR="192.0.2.1") == [200]
    assert statuses(client, 1, "/healthz") == [503]
    assert statuses(signed_in(make_user()), 1) == [200]


@hypothesis_settings(max_examples=15)
@given(
    limit=st.integers(1, 300),
    turns=st.lists(st.integers(0, 3), min_size=1, max_size=12),
)
def test_processes_together_admit_the_limit_and_little_more(limit, turns):
    RequestCount.objects.all().delete()
    processes = [Rates() for _ in range(4)]
    order = (processes[turns[n % len(turns)]] for n in range(2 * limit))

    admitted = [each.admit("someone", limit=limit, minute=1) for each in order]

    assert all(admitted[:limit])
    assert sum(admitted) <= limit + 4 * limit / REPORTS_PER_LIMIT


def test_a_minute_of_labelling_costs_no_query(django_assert_num_queries):
    rates = Rates()
    with django_assert_num_queries(0):
        assert all(rates.admit("someone", limit=6000, minute=1) for _ in range(100))


def test_old_counts_are_dropped():
    for minute in range(10):
        Rates().admit("someone", limit=5, minute=minute)

    assert sorted(RequestCount.objects.values_list("minute", flat=True)) == [8, 9]


def test_a_large_body_is_refused_unread_and_a_file_is_not(settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1024**2
    client, body = signed_in(make_user()), "x" * (1024**2 + 1)

    api = client.post("/api/projects/", body, content_type="application/json")
    page = client.post("/account/", body, content_type="text/plain")
    upload = client.post("/account/", {"file": ContentFile(body, name="big.txt")})

    assert (api.status_code, page.status_code, upload.status_code) == (413, 413, 200)
    assert "A request can hold 1 MB" in api.json()["detail"]
