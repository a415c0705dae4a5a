import pytest
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def storage_of_its_own(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
