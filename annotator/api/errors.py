from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.formats.records import FormatError
from annotator.services.errors import Refused


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused | FormatError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "The API has no such address."}, status=404)
    return defaults.page_not_found(request, exception)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        cause = "The request is malformed or too large. Send long lists as JSON."
        return JsonResponse({"detail": cause}, status=400)
    return defaults.bad_request(request, exception)
