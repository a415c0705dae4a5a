import gc
import os
import threading
import warnings
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings

from annotator.management.base import HandfulCommand
from annotator.management.processes import end_with_parent
from annotator.services.jobs import INTERACTIVE, QUEUES, ROUNDS, SLOW
from annotator.worker.housekeeping import keep_house_forever
from annotator.worker.turns import THREADS

# Pages come first, then quick rounds, then whatever can wait.
NICENESS = {INTERACTIVE: 2, ROUNDS: 5, SLOW: 15}


class Command(HandfulCommand):
    help = "Run the background jobs of one queue. `serve` starts one for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)
        parser.add_argument(
            "--until-input-ends",
            action="store_true",
            help="stop when standard input closes, as it does if the parent dies",
        )

    def handle(self, queue: str, until_input_ends: bool, **options: Any) -> None:
        os.nice(NICENESS[queue])
        from annotator.worker.tasks import app
        from annotator.worker.watches import sweep_forever, watch_forever

        # As root, say in a container, Celery warns of pickles. Our messages are JSON.
        warnings.filterwarnings("ignore", "You're running the worker with superuser")
        if until_input_ends:
            end_with_parent()
        ready = threading.Event()
        threading.Thread(target=sweep_forever, args=[queue, ready], daemon=True).start()
        if not settings.BROKER_URL:
            threading.Thread(target=watch_forever, args=[queue], daemon=True).start()
        threading.Thread(target=keep_house_forever, daemon=True).start()
        if queue == ROUNDS:  # So that the first round does not wait for torch.
            import_module("modeling.classifiers.learner")
            gc.freeze()  # Sweeping torch's objects takes 0.3 s, at times under a lock.
        ready.set()
        app.Worker(
            queues=[queue],
            hostname=f"{queue}-{os.getpid()}@%h",
            pool="threads",
            concurrency=THREADS[queue],
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
