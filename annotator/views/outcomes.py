"""The examples behind a number on the dashboard."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render

from annotator.forms.outcomes import OutcomeFilter
from annotator.models import Label, Role
from annotator.services.breakdown import Example, find_outcomes, with_passages
from annotator.views.base import PAGE_SIZE, ProjectRequest, project_view
from modeling.types import Mark

CONTEXT = 100  # Characters on either side of a span.
EXCERPT = 600


@project_view(Role.REVIEWER)
def examples(request: ProjectRequest) -> HttpResponse:
    form = OutcomeFilter(request.GET)
    if not form.is_valid():
        raise Http404("There are no such examples.")
    chosen = form.cleaned_data
    labels = request.project.labels.in_bulk()
    outcomes = find_outcomes(request.project, **chosen)
    page = Paginator(outcomes, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "kind": chosen["kind"],
        **{name: labels.get(chosen[name]) for name in ["wanted", "found", "about"]},
        "page": page,
        "examples": [_shown(each, labels) for each in with_passages(list(page))],
    }
    return render(request, "dashboard/examples.html", context)


def _shown(example: Example, labels: dict[int, Label]) -> dict[str, Any]:
    passage, (kind, wanted, found) = example
    text = passage.item.text

    def side(mark: Mark | None) -> dict[str, Any] | None:
        if mark is None:
            return None
        words = text[mark.start : mark.end] if mark.end else ""
        return {"label": labels.get(mark.label), "words": words}

    _, start, end = wanted or found or Mark(0)
    if start is None or end is None:
        start = end = passage.start
        first, last = start, min(passage.end, start + EXCERPT)
    else:
        first, last = max(0, start - CONTEXT), end + CONTEXT
    return {
        "kind": kind,
        "before": "…" * (first > 0) + text[first:start],
        "marked": text[start:end],
        "after": text[end:last] + "…" * (last < len(text)),
        "wanted": side(wanted),
        "found": side(found),
    }
