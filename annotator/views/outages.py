import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotator.services.outages import explain_outage

RETRY_SECONDS = 5


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which also hears of what fails in a middleware."""
    if not (cause := explain_outage(sys.exception())):
        return defaults.server_error(request)
    headers = {"Retry-After": str(RETRY_SECONDS)}
    if request.path.startswith("/api/") or "HX-Request" in request.headers:
        return JsonResponse({"detail": cause}, status=503, headers=headers)
    page = render_to_string("500.html", {"cause": cause})
    return HttpResponse(page, status=503, headers=headers)
