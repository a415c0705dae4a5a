from uuid import uuid4

import pytest
from hypothesis import settings as hypothesis_settings

from tests import daemons

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def storage_of_its_own(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


@pytest.fixture(scope="session")
def s3():
    with daemons.s3() as running:
        yield running


@pytest.fixture
def bucket(s3, settings, monkeypatch):
    """The app's storage is an empty folder of an S3 bucket."""
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    options = {"bucket_name": "handful", "location": uuid4().hex}
    default = settings.BUCKET | {"OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": default}


@pytest.fixture(params=["folder", "bucket"])
def each_storage(request):
    if request.param == "bucket":
        request.getfixturevalue("bucket")


@pytest.fixture
def provider(settings, monkeypatch):
    """An OpenID Connect provider, which the app is set to use."""
    from tests.identity_provider import CLIENT_ID, Provider  # Slow to import.

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    running = Provider()
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID = running.issuer, CLIENT_ID
    settings.OIDC_CLIENT_SECRET = "a secret"
    yield running
    running.stop()
