import threading

import pytest
from django.db import connection

from annotator.services.jobs import INTERACTIVE
from annotator.worker.runs import work_through
from annotator.worker.sweeper import sweep


@pytest.fixture
def worker(transactional_db):
    stop = threading.Event()

    def work():
        while not stop.wait(0.02):
            work_through(INTERACTIVE)
        connection.close()

    sweep(INTERACTIVE)
    thread = threading.Thread(target=work)
    yield thread
    stop.set()
    thread.join()
