import io
import json
import subprocess
import sys
from pathlib import Path

from django.core.management import call_command

from modeling.encoders.catalog import ENGLISH
from tests.server import environment


def watched(folder, **env):
    command = [sys.executable, Path(__file__).with_name("watched.py"), folder]
    output = subprocess.check_output(command, env=environment(folder / "data", **env))
    return json.loads(output.splitlines()[-1])


def test_with_its_model_downloaded_it_tries_to_reach_nothing(db, tmp_path):
    call_command("download", ENGLISH, stdout=(printed := io.StringIO()))
    assert Path(printed.getvalue().strip(), "model.safetensors").is_file()

    report = watched(tmp_path)

    assert report == {"tried": [], "encoder": ENGLISH, "telemetry": False}


def test_offline_with_no_model_it_learns_from_the_words_alone(tmp_path):
    nothing = str(tmp_path / "empty")

    report = watched(tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=nothing)

    assert (report["tried"], report["encoder"]) == ([], "")
