import json
from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.forms.answers import AnswerForm, read_rows
from annotator.models import Role, Side, User
from annotator.services import documents
from annotator.services.document_suggestions import add_suggestions
from annotator.services.errors import Refused
from annotator.services.versions import current_version
from annotator.views import span_state
from annotator.views.base import PAGE_SIZE, ProjectRequest, project_view
from annotator.views.cards import picker_state


@project_view(Role.ANNOTATOR)
def document_list(request: ProjectRequest) -> HttpResponse:
    mine = documents.documents_of(request.user, request.role, request.project)
    ids = mine.order_by("pk").values_list("pk", flat=True)
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = documents.with_progress(
        request.project.items.filter(pk__in=list(page)), request.role
    )
    context = {"page": page, "documents": rows.order_by("pk")}
    return render(request, "label/documents.html", context)


@project_view(Role.ANNOTATOR)
@never_cache
def document(request: ProjectRequest, item_id: int) -> HttpResponse:
    user, project = request.user, request.project
    item = documents.open_document(user, request.role, project, item_id)
    parts = documents.parts_of(user, request.role, item)
    add_suggestions(user, item, parts)
    state = picker_state(request) | span_state.text_state(
        project, item.text, 0, len(item.text)
    )
    context = {
        "item": item,
        "has_model": current_version(project) is not None,
        "is_reserved": parts[0].passage.side != Side.POOL,
        "state": state
        | {"isWhole": True, "passages": [_part_state(user, p) for p in parts]},
    }
    return render(request, "label/document.html", context)


def _part_state(user: User, part: documents.Part) -> dict[str, Any]:
    state = span_state.passage_state(
        user,
        part.passage,
        answer_id=part.answer_id,
        rows=span_state.as_rows(part.marks, part.links) if part.answer_id else None,
        suggested=part.suggested,
    )
    return state | {"closed": part.is_closed, "review": part.is_review}


@project_view(Role.ANNOTATOR)
@require_POST
def answer_part(request: ProjectRequest, item_id: int, passage_id: int) -> HttpResponse:
    """Unlike the API, it takes labels by id: a label may be renamed meanwhile."""
    user, role = request.user, request.role
    item = documents.open_document(user, role, request.project, item_id)
    try:
        body = json.loads(request.body)
        marks, links = read_rows(body["marks"])
        shown, _ = read_rows(body["shown"])
        seen = body["answer"]
        seconds = AnswerForm.base_fields["seconds"].clean(body.get("seconds"))
    except (ValueError, TypeError, KeyError, RecursionError, ValidationError):
        problem = "The answer could not be read. Reload and try again."
        return JsonResponse({"detail": problem}, status=400)
    try:
        answer = documents.answer_part(
            user,
            role,
            item,
            passage_id,
            marks,
            links=links,
            shown=shown,
            seconds=seconds,
            seen=seen,
        )
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400)
    return JsonResponse({"answer": answer.pk})
