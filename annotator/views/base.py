"""What every page of a project shares: who may open it, and what it is given."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from annotator.models import Project, Role, User
from annotator.services.access import open_project
from annotator.services.errors import Refused

View = Callable[..., HttpResponseBase]
PAGE_SIZE = 50


class UserRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


class ProjectRequest(UserRequest):
    project: Project
    role: Role


def project_view(needs: Role) -> Callable[[View], View]:
    """Turn the URL's `project_id` into `request.project`, for those with the role.

    A refusal that the view leaves alone shows as a message on the page before.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(
            request: ProjectRequest, project_id: int, **kwargs: Any
        ) -> HttpResponseBase:
            request.project, request.role = open_project(
                request.user, project_id, needs=needs
            )
            try:
                return view(request, **kwargs)
            except Refused as refusal:
                messages.error(request, str(refusal))
                return go_back(request)

        guarded.needs = needs  # type: ignore[attr-defined]
        return guarded

    return decorate


def go_back(request: ProjectRequest) -> HttpResponseBase:
    page = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(page, allowed_hosts=request.get_host())
    # Sending a page that refuses back to itself would never end.
    is_loop = request.method == "GET" and page.endswith(request.get_full_path())
    target = page if ours and not is_loop else request.project.get_absolute_url()
    return HttpResponseClientRedirect(target) if request.htmx else redirect(target)
