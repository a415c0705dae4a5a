import queue
import threading
from types import SimpleNamespace

import pytest
from django.urls import reverse
from waitress.adjustments import Adjustments
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher

from annotator.management.lanes import Lanes

ANSWER = f"POST {reverse('answer', args=[1, 2])}"


@pytest.fixture
def send():
    """Sends a request, and returns the thread that serves it."""
    others = ThreadedTaskDispatcher()
    others.set_thread_count(2)
    lanes = Lanes(others)

    def send(line, then=lambda: None):
        request, served = HTTPRequestParser(Adjustments()), queue.Queue()
        request.received(f"{line} HTTP/1.1\r\n\r\n".encode())

        def service():
            served.put(threading.current_thread())
            then()

        lanes.add_task(SimpleNamespace(requests=[request], service=service, cancel=int))
        return served.get(timeout=60)

    yield send
    lanes.shutdown()


def test_answers_share_one_thread_that_nothing_else_gets(send, monkeypatch):
    monkeypatch.setattr("annotator.management.lanes.HELD_UP_AFTER", 600)
    by_api = reverse("api-answers", args=[1])

    [lane] = {send(line) for line in [ANSWER, f"POST {by_api}", ANSWER, ANSWER]}

    assert lane not in {send(line) for line in ["GET /", f"GET {by_api}", "broken"]}


def test_a_slow_answer_holds_up_no_later_one(send, monkeypatch):
    monkeypatch.setattr("annotator.management.lanes.HELD_UP_AFTER", 0)
    released = threading.Event()
    stuck = send(ANSWER, then=released.wait)

    try:
        assert send(ANSWER) is not stuck
    finally:
        released.set()
