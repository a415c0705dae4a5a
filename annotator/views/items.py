from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.forms.items import ORDERS, WAYS, BulkForm, QueryForm
from annotator.models import Role
from annotator.services.bulk import MOST_AT_ONCE, mark_in_bulk
from annotator.services.errors import Refused
from annotator.services.events import counted
from annotator.services.exploring import STATES, find_passages, suggest_more
from annotator.services.listing import rows_of
from annotator.services.mistakes import request_search
from annotator.views.base import PAGE_SIZE, ProjectRequest, go_back, project_view
from annotator.views.item_rows import Table

UNDO_OFFERED_FOR = timedelta(minutes=10)


@project_view(Role.REVIEWER)
@never_cache
def items(request: ProjectRequest) -> HttpResponse:
    project = request.project
    labels: list[Any] = list(
        project.labels.values_list("pk", "name", "hue", "retired", named=True)
    )
    try:
        context = _results(request, labels)
    except Refused as refusal:
        context = {"problem": refusal}
    if request.htmx:
        return render(request, "items/_results.html", context)
    recent = project.bulk_changes.filter(
        author=request.user,
        undone=False,
        created_at__gt=timezone.now() - UNDO_OFFERED_FOR,
    )
    by_name = sorted(labels, key=lambda label: label.name.casefold())
    people = project.memberships.order_by("user__username")
    context |= {
        "labels": [(label.pk, label.name) for label in by_name],
        "offered": [(label.pk, label.name) for label in by_name if not label.retired],
        "people": people.values_list("user", "user__username"),
        "states": [(key, title) for key, (title, _) in STATES.items()],
        "ways": WAYS,
        "orders": ORDERS,
        "last_change": recent.values("pk", "summary").last(),
    }
    return render(request, "items/page.html", context)


def _results(request: ProjectRequest, labels: list[Any]) -> dict[str, Any]:
    query = QueryForm(request.GET).query()
    found = find_passages(request.project, query)
    page = Paginator(range(len(found.ids)), PAGE_SIZE).get_page(request.GET.get("page"))
    shown = found.ids[list(page)]
    offered = {label.pk for label in labels if not label.retired}
    rows = rows_of(found, shown, offered)
    selectable = PAGE_SIZE < len(found.ids) <= MOST_AT_ONCE
    return {
        "query": query,
        "tags": request.project.task == "spans",
        # A template's context lives until the collector runs, so it gets few ids.
        "found": replace(found, ids=shown),
        "page": page,
        "table": Table(request.project, rows, query, labels),
        "every_id": " ".join(map(str, found.ids.tolist())) if selectable else "",
    }


@project_view(Role.REVIEWER)
@require_POST
def label_items(request: ProjectRequest) -> HttpResponseBase:
    form = BulkForm(request.POST)
    marks = form.marks()
    adds = form.cleaned_data["action"] == "add"
    done = mark_in_bulk(request.project, request.user, marks, keep_others=adds)
    if done.reserved:
        messages.info(
            request,
            f"{counted(done.reserved, 'item')} stayed as before: those that measure "
            "the model are answered one by one, without hints.",
        )
    elif not done.labelled:
        messages.info(request, "Nothing changed: they were labelled so already.")
    return go_back(request)


@project_view(Role.REVIEWER)
@require_POST
def suggest(request: ProjectRequest) -> HttpResponseBase:
    page = request.GET.get("page", "")
    offset = (int(page) - 1) * PAGE_SIZE if page.isdecimal() and len(page) < 9 else 0
    suggest_more(request.project, QueryForm(request.GET).query(), offset=offset)
    return go_back(request)


@project_view(Role.REVIEWER)
@require_POST
def find_mistakes(request: ProjectRequest) -> HttpResponseBase:
    request_search(request.project)
    messages.info(request, "The worker is looking for mistakes. Come back in a minute.")
    return go_back(request)
