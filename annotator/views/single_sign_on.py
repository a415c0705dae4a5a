"""Signing in through an OpenID Connect provider, if the operator has named one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from annotator.models import User
from annotator.services import identities
from annotator.services.errors import Refused
from annotator.views.accounts import sign_in_as

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Sent by htmx: the content security policy lets no form lead to another site."""
    try:
        with _provider() as provider:
            back = request.build_absolute_uri(reverse("single-sign-on-done"))
            there = provider.authorize_redirect(request, back).url
    except Refused as refusal:
        messages.error(request, str(refusal))
        return HttpResponseClientRefresh()
    request.session["single_sign_on"] = {
        "connects": request.user.pk,
        "invitation": request.POST.get("invitation", ""),
        "next": request.POST.get("next", ""),
    }
    return HttpResponseClientRedirect(there)


@login_not_required
def done(request: HttpRequest) -> HttpResponse:
    errand = request.session.pop("single_sign_on", {})
    user = request.user if isinstance(request.user, User) else None
    try:
        with _provider() as provider:
            claims = provider.authorize_access_token(request).get("userinfo")
        if not claims:
            raise Refused("The provider did not say who you are.")
        if user and errand.get("connects") == user.pk:
            identities.connect(user, claims)
            messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
            return redirect("account")
        token = errand.get("invitation", "")
        sign_in_as(request, identities.user_vouched_for(claims, invitation_token=token))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("account" if user else "sign-in")
    page = errand.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return redirect(page if is_ours else "projects")


@contextmanager
def _provider() -> Iterator[Any]:
    """Authlib checks the state, signature, issuer, audience and nonce."""
    if not settings.OIDC_ISSUER:
        raise Http404
    # Slow to import, and most installations never need them.
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth
    from joserfc.errors import JoseError
    from requests import RequestException

    issuer = settings.OIDC_ISSUER.rstrip("/")
    try:
        yield OAuth().register(
            "provider",
            client_id=settings.OIDC_CLIENT_ID,
            client_secret=settings.OIDC_CLIENT_SECRET,
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid profile email",
                "code_challenge_method": "S256",
                "default_timeout": TIMEOUT_SECONDS,
            },
        )
    except (AuthlibBaseError, JoseError, RequestException) as error:
        logger.warning("Single sign-on failed: %s", error)
        raise Refused(
            f"Signing in with {settings.OIDC_NAME} did not work. Try again; "
            "if it goes on, the server's log has the cause."
        ) from error
