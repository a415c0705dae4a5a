"""One thread for answers, which on SQLite have to take turns anyway.

Threads that take turns hand Python's lock to and fro at every query, and each finds
its connection's cache out of date. One thread stores nearly half as many again.
"""

import math
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from waitress.task import ThreadedTaskDispatcher

ANSWERING = re.compile(
    r"/projects/\d+/passages/\d+/answer/|/api/projects/\d+/(answers|next)/"
)
HELD_UP_AFTER = 0.05  # Seconds.


class Lanes:
    """Takes the place of a waitress server's `task_dispatcher`."""

    def __init__(self, others: ThreadedTaskDispatcher) -> None:
        self._others, self._answers = others, ThreadedTaskDispatcher()
        self._answers.set_thread_count(1)
        self._held_up_at = math.inf

    def add_task(self, channel: Any) -> None:
        # Once an answer has proved slow, later ones go round it.
        if _is_answer(channel.requests[0]) and time.monotonic() < self._held_up_at:
            self._answers.add_task(_Task(partial(self._serve, channel), channel.cancel))
        else:
            self._others.add_task(channel)

    def shutdown(self) -> None:
        self._answers.shutdown()
        self._others.shutdown()

    def _serve(self, channel: Any) -> None:
        self._held_up_at = time.monotonic() + HELD_UP_AFTER
        try:
            channel.service()
        finally:
            self._held_up_at = math.inf


def _is_answer(request: Any) -> bool:
    if request.error:  # Then it may have no path.
        return False
    return request.command == "POST" and bool(ANSWERING.fullmatch(request.path))


class _Task(NamedTuple):
    service: Callable[[], None]
    cancel: Callable[[], None]
