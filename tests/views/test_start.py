import subprocess
import sys

from tests.server import environment

SLOW_TO_LOAD = {"celery", "scipy.sparse", "scipy.special", "sklearn", "torch"}


def loaded_by(script, data):
    script = f"import sys, annotator.wsgi; {script}; print(*sys.modules)"
    command = [sys.executable, "-c", script]
    return set(
        subprocess.check_output(command, env=environment(data), text=True).split()
    )


def test_the_views_load_without_the_slow_libraries(tmp_path):
    script = "from annotator.urls.lazy import load_every_view; load_every_view()"

    loaded = loaded_by(script, tmp_path)

    assert {"annotator.views.labelling", "annotator.api.labelling"} <= loaded
    assert not SLOW_TO_LOAD & loaded


def test_the_sign_in_page_waits_for_no_other(tmp_path):
    script = """import annotator.management.commands.serve
from annotator.management.base import migrate_if_needed; migrate_if_needed()
from django.test import Client
assert Client().get("/sign-in/", HTTP_HOST="localhost").status_code == 200"""
    loaded_by(script, tmp_path)  # Migrating loads more.

    loaded = loaded_by(script, tmp_path)

    assert "annotator.views.accounts" in loaded
    assert not {"annotator.views.labelling", "numpy", "rest_framework.fields"} & loaded
