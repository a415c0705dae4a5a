"""The worker processes that `handful serve` keeps alive."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from annotator import broker
from annotator.services.jobs import QUEUES

CHECK_SECONDS = 2


@contextmanager
def supervised_workers() -> Iterator[None]:
    broker.tidy(QUEUES)  # Workers that start together would race to create its tables.
    workers = {queue: _start(queue) for queue in QUEUES}
    stopping = threading.Event()

    def restart_the_dead() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for queue, worker in workers.items():
                if worker.poll() is not None:
                    workers[queue] = _start(queue)

    supervisor = threading.Thread(target=restart_the_dead, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for worker in workers.values():
            worker.kill()
            worker.wait()


def _start(queue: str) -> "subprocess.Popen[bytes]":
    # -P: a folder named like one of our packages, where the user stands, is not ours.
    command = [sys.executable, "-P", "-m", "annotator", "worker", queue]
    return subprocess.Popen(
        [*command, "--until-input-ends"],
        stdin=subprocess.PIPE,
        process_group=0,  # Ctrl-C reaches only us, and we stop the workers.
    )
