"""Metrics for Prometheus. No label names a person or a project."""

import os
from collections.abc import Iterator

from django.db.models import Min, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from annotator.models import Import, Job, Project
from annotator.services.jobs import QUEUES, kinds_on, silent_queues

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_requests = Counter(
    "handful_requests",
    "Requests answered.",
    ["method", "route", "status"],
    registry=None,
)
_seconds = Histogram(
    "handful_request_seconds",
    "Time to answer a request.",
    ["route"],
    buckets=[0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    registry=None,
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    _requests.labels(method, route, status).inc()
    _seconds.labels(route).observe(seconds)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Installation())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # Where `serve`'s processes count.
        MultiProcessCollector(registry)
    else:
        registry.register(_requests)
        registry.register(_seconds)
    return generate_latest(registry)


class _Installation(Collector):
    """Read from the database, and so the same from every machine."""

    def collect(self) -> Iterator[Gauge]:
        yield from _queues()
        answers = Project.objects.aggregate(n=Sum("answers_given", default=0))["n"]
        imports = Import.objects.filter(published=True)
        items = imports.aggregate(n=Sum("item_count", default=0))["n"]
        yield Gauge("handful_projects", "Projects.", Project.objects.count())
        yield Gauge("handful_items", "Items in all projects.", items)
        yield Gauge("handful_answers", "Answers given in all projects.", answers)


def _queues() -> list[Gauge]:
    up = Gauge("handful_worker_up", "1 if the queue has a worker.", labels=["queue"])
    jobs = Gauge("handful_jobs", "Jobs that are on record.", labels=["queue", "state"])
    wait = Gauge(
        "handful_job_wait_seconds", "Age of the oldest waiting job.", labels=["queue"]
    )
    silent, now = silent_queues(), timezone.now()
    for queue in QUEUES:
        up.add_metric([queue], queue not in silent)
        ours = Job.objects.filter(kind__in=kinds_on(queue))
        for state in Job.State.QUEUED, Job.State.RUNNING, Job.State.FAILED:
            jobs.add_metric([queue, state], ours.filter(state=state).count())
        waiting = ours.filter(state=Job.State.QUEUED)
        oldest = waiting.aggregate(at=Min("created_at"))["at"] or now
        wait.add_metric([queue], (now - oldest).total_seconds())
    return [up, jobs, wait]
