"""The app's settings, on a data folder that is thrown away."""

import os
import tempfile

_data = tempfile.TemporaryDirectory(prefix="handful-tests-")
os.environ["HANDFUL_DATA"] = _data.name

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # In memory, SQLite locks differently, and threads would not race as they do live.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
