from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotator.models import Role
from annotator.services.changes import changes_open_to, undo_change
from annotator.services.events import counted, events_of
from annotator.views.base import PAGE_SIZE, ProjectRequest, go_back, project_view


@project_view(Role.LEAD)
def changes(request: ProjectRequest) -> HttpResponse:
    pages = Paginator(events_of(request.project), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    return render(request, "labels/changes.html", {"page": page})


@project_view(Role.REVIEWER)
@require_POST
def undo(request: ProjectRequest, change_id: int) -> HttpResponseBase:
    allowed = changes_open_to(request.project, request.user, request.role)
    change = get_object_or_404(allowed, pk=change_id)
    if restored := undo_change(change, request.user):
        kept = len(change.passages) - restored
        since = f" {kept:,} had been answered since, and stay so." * bool(kept)
        messages.success(request, f"Undone for {counted(restored, 'item')}.{since}")
    return go_back(request)
