import subprocess
import sys

from tests.server import environment

SLOW_TO_LOAD = {"celery", "scipy.sparse", "scipy.special", "sklearn", "torch"}


def test_the_pages_load_without_the_slow_libraries(tmp_path):
    script = "import sys, annotator.wsgi, annotator.urls; print(*sys.modules)"

    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=environment(tmp_path), text=True
    )

    assert "annotator.views.labelling" in loaded.split()
    assert not SLOW_TO_LOAD.intersection(loaded.split())
