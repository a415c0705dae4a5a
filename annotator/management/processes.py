"""The processes that `handful serve` keeps alive beside itself."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from annotator.monitoring.logs import facts

logger = logging.getLogger(__name__)

CHECK_SECONDS = 2


class Child(NamedTuple):
    """A `handful` command that calls `end_with_parent`."""

    arguments: Sequence[str]
    descriptors: Sequence[int] = ()  # Those that it inherits.

    def start(self) -> "subprocess.Popen[bytes]":
        # -P: a folder named like one of our packages may lie where the user stands.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "annotator", *self.arguments],
            stdin=subprocess.PIPE,
            pass_fds=self.descriptors,
            process_group=0,  # Ctrl-C reaches only us, and we stop the children.
        )


@contextmanager
def supervised(children: Sequence[Child], *, after: threading.Event) -> Iterator[None]:
    """They start once `after` is set, and the caller waits for neither."""
    running: list[subprocess.Popen[bytes]] = []
    stopping = threading.Event()

    def keep_alive() -> None:
        while not after.wait(0.1):
            if stopping.is_set():
                return
        running.extend(child.start() for child in children)
        while not stopping.wait(CHECK_SECONDS):
            for place, child in enumerate(children):
                if (status := running[place].poll()) is not None:
                    about = facts(command=" ".join(child.arguments), status=status)
                    logger.warning("A process ended, and is started again", extra=about)
                    running[place] = child.start()

    supervisor = threading.Thread(target=keep_alive, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for process in running:
            process.kill()
            process.wait()


def end_with_parent() -> None:
    """Standard input closes when the parent dies, however it dies."""

    def exit_at_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)  # An unfinished job is run again, so there is nothing to wait for.

    threading.Thread(target=exit_at_end_of_input, daemon=True).start()
