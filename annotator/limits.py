"""Middleware that refuses a request for its size, or for coming too often."""

import time

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, JsonResponse

from annotator.formats.limits import in_words
from annotator.middleware import Handler
from annotator.services.accounts import user_with_token
from annotator.services.rates import Rates

STRANGERS_SHARE = 10  # An address with no account gets a tenth of an account's rate.


def limit_size(get_response: Handler) -> Handler:
    """Files may be far larger: they go to disk, and the web server limits them."""

    def check(request: HttpRequest) -> HttpResponse:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        size = request.META.get("CONTENT_LENGTH") or 0
        if int(size) <= limit or request.content_type == "multipart/form-data":
            return get_response(request)
        cause = f"A request can hold {in_words(limit)}. Send less, or upload a file."
        return _refusal(request, 413, cause)

    return check


def limit_rate(get_response: Handler) -> Handler:
    if not settings.REQUESTS_A_MINUTE:
        raise MiddlewareNotUsed
    rates = Rates()

    def check(request: HttpRequest) -> HttpResponse:
        who, limit = _allowance(request)
        minute, second = divmod(int(time.time()), 60)
        if rates.admit(who, limit=limit, minute=minute):
            return get_response(request)
        cause = f"That is over {limit:,} requests a minute. Try again shortly."
        refusal = _refusal(request, 429, cause)
        refusal["Retry-After"] = str(60 - second)
        return refusal

    return check


def _allowance(request: HttpRequest) -> tuple[str, int]:
    """By account where there is one, since a whole office may share an address."""
    match request.headers.get("Authorization", "").split():
        case [scheme, token] if scheme.lower() == "token":
            user = user_with_token(token)
            account = user.pk if user else None
        case _:
            account = request.user.pk
    if account:
        return f"account {account}", settings.REQUESTS_A_MINUTE
    limit = max(1, settings.REQUESTS_A_MINUTE // STRANGERS_SHARE)
    return f"address {request.META['REMOTE_ADDR']:.60}", limit


def _refusal(request: HttpRequest, status: int, cause: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status)
    return HttpResponse(cause, status=status, content_type="text/plain; charset=utf-8")
