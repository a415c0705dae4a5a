"""Processes that share PostgreSQL, Redis and a bucket, and no folder."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from tests import daemons
from tests.demo import answer_one, label_a_demo
from tests.server import Server, environment, handful, wait_until

MOST_ANSWERS = 60  # The demo has 80 texts.


@contextmanager
def worker(data, queue, env):
    command = [sys.executable, "-m", "annotator", "worker", queue, "--until-input-ends"]
    with subprocess.Popen(command, env=environment(data, **env), stdin=subprocess.PIPE):
        yield


def test_machines_work_together_and_are_backed_up_while_someone_labels(s3, tmp_path):
    backup, restored = tmp_path / "backup.zip", tmp_path / "restored"
    with ExitStack() as stack:
        env = s3.env | {
            "STORAGE_URL": "s3://handful/machines",
            "DATABASE_URL": stack.enter_context(daemons.postgresql()).url,
            "BROKER_URL": stack.enter_context(daemons.redis()).url,
            "HANDFUL_SECRET_KEY": "the same on every machine",
        }
        # They start together on an empty database, and one of them migrates it.
        for number, queue in enumerate(["interactive", "rounds", "rounds"]):
            stack.enter_context(worker(tmp_path / f"worker{number}", queue, env))
        server = stack.enter_context(Server(tmp_path / "web", "--no-workers", **env))
        server.create_admin()
        answered = 30
        label_a_demo(server, answered)
        job = f"projects/1/jobs/{server.api('POST', 'projects/1/train/')['id']}/"
        wait_until(lambda: server.api("GET", job)["state"] == "done")
        [row] = server.api(
            "POST", "projects/1/predict/", json={"texts": ["no number 99"]}
        )
        assert row["labels"] == ["no"]

        with ThreadPoolExecutor() as pool:
            backing_up = pool.submit(
                handful, tmp_path / "admin", "backup", backup, env=env
            )
            wait_until(lambda: backing_up.done() or any(tmp_path.glob(".handful-*")))
            while not backing_up.done() and answered < MOST_ANSWERS:
                answer_one(server)
                answered += 1
        assert backing_up.result().returncode == 0, backing_up.result().stderr

    assert not list(tmp_path.glob("*/files"))
    handful(restored, "restore", backup, check=True)
    rows = handful(restored, "export", "Inbox").stdout.splitlines()
    assert 30 <= len(rows) <= answered
    assert all(row["text"].startswith(*row["labels"]) for row in map(json.loads, rows))
    assert list(restored.glob("files/projects/1/models/*/model.json"))
