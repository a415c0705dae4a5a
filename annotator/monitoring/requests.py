"""Middleware that logs and times each request."""

import logging
import time

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

from annotator.middleware import Handler
from annotator.monitoring.logs import facts

logger = logging.getLogger(__name__)

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def record_requests(get_response: Handler) -> Handler:
    """By route, never by path or query: those hold secrets and what people search."""
    if settings.METRICS_TOKEN:
        from annotator.monitoring.metrics import count_request
    elif not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def record(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        method = request.method if request.method in METHODS else "other"
        match = request.resolver_match
        route = f"/{match.route}" if match else "unknown"
        if settings.METRICS_TOKEN:
            count_request(method, route, response.status_code, seconds)
        about = facts(
            method=method,
            route=route,
            project=match.kwargs.get("project_id") if match else None,
            status=response.status_code,
            ms=round(1000 * seconds, 1),
            address=request.META.get("REMOTE_ADDR"),
        )
        logger.info("Request", extra=about)
        return response

    return record
