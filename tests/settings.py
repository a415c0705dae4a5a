"""The app's settings, on a data folder that is thrown away."""

import atexit
import os
import tempfile
from contextlib import ExitStack

from tests.daemons import postgresql

_data = tempfile.TemporaryDirectory(prefix="handful-tests-")
os.environ["HANDFUL_DATA"] = _data.name
os.environ.pop("STORAGE_URL", None)
if os.environ.get("HANDFUL_TEST_DATABASE") == "postgresql":
    _servers = ExitStack()
    atexit.register(_servers.close)
    os.environ["DATABASE_URL"] = _servers.enter_context(postgresql()).url

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # In memory, SQLite locks differently, and threads would not race as they do live.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
