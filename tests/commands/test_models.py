"""Train, predict and take a model away, by the commands that programs rely on."""

import json
import subprocess
import sys

import pytest

from annotator.samples import messages
from tests.server import environment, handful

LABELS = list(messages.LABELS)
NEW = [
    "The pedal is broken and needs repairing",
    "Where is my parcel?",
    "The pedal is broken and needs repairing",
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    rows = [
        {"text": text} | ({"labels": [LABELS[n % 4]]} if n < 40 else {})
        for n, text in enumerate(messages.texts())
    ]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = (f"00{n},{text}" for n, text in enumerate(NEW))
    (folder / "new.csv").write_text("id,text\n" + "\n".join(lines))
    handful(folder, "import", "Inbox", folder / "rows.jsonl", check=True)
    trained = handful(folder, "train", "Inbox", check=True)
    assert "Model 1 learnt from 40 answers" in trained.stdout
    return folder


def test_a_project_its_folder_and_python_all_predict_the_same(data, tmp_path):
    by_project = handful(data, "predict", "Inbox", data / "new.csv", check=True).stdout
    handful(data, "export-model", "Inbox", "-o", tmp_path / "model", check=True)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    arguments = ["predict", tmp_path / "model", data / "new.csv"]
    by_folder = handful(tmp_path / "other", *arguments, env=offline, check=True).stdout
    script = (
        "import json, sys, modeling;"
        f"print(json.dumps(modeling.load(sys.argv[1]).predict({NEW})));"
        "assert 'django' not in sys.modules"
    )
    by_python = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "model"],
        env=environment(data, **offline),
    )

    rows = [json.loads(line) for line in by_project.splitlines()]
    assert [(row.pop("id"), row["labels"]) for row in rows] == [
        ("000", ["Repair"]),
        ("001", ["Delivery"]),
        ("002", ["Repair"]),
    ]
    assert by_folder == by_project
    assert json.loads(by_python) == rows
    card = (tmp_path / "model/README.md").read_text()
    assert "all-MiniLM-L6-v2@" in card and "Seed" in card


def test_exporting_a_model_does_not_wait_for_torch(data, tmp_path):
    listing = {"PYTHONPROFILEIMPORTTIME": "1"}

    result = handful(data, "export-model", "Inbox", "-o", tmp_path / "m", env=listing)

    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "modeling.portable" in loaded and "torch" not in loaded


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "Nope"], "The projects are: Inbox"),
        (["predict", "Inbox", "missing.csv"], "missing.csv: No such file"),
        (["predict", ".", "new.csv"], "no readable model.json"),
        (["export-model", "Inbox", "-o", "."], "is not empty"),
        (["export-model", "Inbox", "-o", "new", "--model", "7"], "not kept"),
    ],
)
def test_a_refusal_gives_its_cause_and_no_traceback(data, arguments, cause):
    result = handful(data, *arguments, cwd=data)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
