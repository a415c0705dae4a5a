"""/healthz and /metrics.

A load balancer or Prometheus asks each machine by its own address and has no account,
so this middleware answers before the host is checked or the request is counted.
"""

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare

from annotator.middleware import Handler
from annotator.services.jobs import silent_queues


def answer_probes(get_response: Handler) -> Handler:
    probes: dict[str, Handler] = {"/healthz": _health}
    if settings.METRICS_TOKEN:
        probes["/metrics"] = _metrics
    return lambda request: probes.get(request.path, get_response)(request)


def _health(request: HttpRequest) -> HttpResponse:
    try:
        silent = silent_queues()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"ready": False, "database": "unreachable"}, status=503)
    body = {"ready": not silent, "queues_without_a_worker": silent}
    return JsonResponse(body, status=503 if silent else 200)


def _metrics(request: HttpRequest) -> HttpResponse:
    from annotator.monitoring import metrics

    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(metrics.exposition(), content_type=metrics.CONTENT_TYPE)
