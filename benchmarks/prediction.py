"""Predict a file with an exported model, beside SetFit on the same encoder.

    python -m benchmarks.prediction

Each is a fresh process, timed from its start until the last row is written.
"""

import gzip
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.server import environment, handful
from tests.shared_files import SHARED

CORPUS = SHARED / "corpora/banking77"
LABELLED = 385

SETFIT = """
import gzip, json, sys
from setfit import SetFitModel
texts = [json.loads(line)["text"] for line in gzip.open(sys.argv[2])]
for text, label in zip(texts, SetFitModel.from_pretrained(sys.argv[1]).predict(texts)):
    print(json.dumps({"text": text, "labels": [str(label)]}))
"""


def main():
    with gzip.open(CORPUS / "test.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        commands = {
            "Handful": ["-m", "annotator", "predict", export_ours(home, rows)],
            "SetFit": ["-c", SETFIT, export_theirs(home, rows[:LABELLED])],
        }
        for name, command in commands.items():
            started = time.perf_counter()
            output = subprocess.check_output(
                [sys.executable, *command, CORPUS / "train.jsonl.gz"],
                env=environment(home),
                stderr=subprocess.DEVNULL,
            )
            seconds = time.perf_counter() - started
            print(f"{name}: {len(output.splitlines()):,} texts in {seconds:.1f} s")


def export_ours(home, rows):
    pool = rows[:LABELLED] + [{"text": row["text"]} for row in rows[LABELLED:]]
    (home / "pool.jsonl").write_text("\n".join(map(json.dumps, pool)))
    handful(home, "import", "Speed", home / "pool.jsonl", check=True)
    handful(home, "train", "Speed", check=True)
    handful(home, "export-model", "Speed", "-o", home / "ours", check=True)
    return home / "ours"


def export_theirs(home, rows):
    """Only the head is fitted: tuning the encoder would not change its speed."""
    from setfit import SetFitModel

    from modeling.encoders.catalog import ENGLISH
    from modeling.encoders.files import encoder_folder

    model = SetFitModel.from_pretrained(str(encoder_folder(ENGLISH)))
    vectors = model.encode([row["text"] for row in rows])
    model.model_head.fit(vectors, [row["labels"][0] for row in rows])
    model.save_pretrained(home / "theirs")
    return home / "theirs"


if __name__ == "__main__":
    main()
