"""Time pages through the whole of Django, in this process, on a scratch data folder."""

import os
import time
from contextlib import contextmanager
from statistics import median
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

REPEATS = 9


@contextmanager
def scratch_installation():
    with TemporaryDirectory(prefix="handful-benchmark-") as data:
        os.environ.update(
            HANDFUL_DATA=data, DJANGO_SETTINGS_MODULE="annotator.settings"
        )
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def measure(client, address):
    """Return the first, median and CPU times in ms, and the number of queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    wall, cpu = [], []
    for _ in range(1 + REPEATS):
        started = time.perf_counter(), time.process_time()
        client.get(address)
        wall.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return wall[0], median(wall[1:]), median(cpu[1:]), len(queries)
