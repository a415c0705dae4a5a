from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.formats.records import FormatError
from annotator.services.errors import Refused


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused | FormatError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
