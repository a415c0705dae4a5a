"""The review queue. `?queue=` and `?at=` keep the reviewer's place in it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotator.forms.base import cleaned
from annotator.forms.team import CommentForm, ReviewForm
from annotator.models import Passage, Role
from annotator.services import comments, known_answers, reviews
from annotator.services.answers import passage_for
from annotator.services.chains import keep_links
from annotator.services.errors import Refused
from annotator.services.review_queue import REASONS, case_of, waiting
from annotator.views.base import PAGE_SIZE, ProjectRequest, go_back, project_view
from annotator.views.cards import passage_card
from annotator.views.labelling import show_problem
from annotator.views.review_options import shown_options


@project_view(Role.REVIEWER)
@never_cache
def review_queue(request: ProjectRequest) -> HttpResponse:
    context = _queues(request)
    counts = context["counts"]
    queue = request.GET.get("queue", "")
    if queue not in REASONS:
        queue = next((name for name in REASONS if counts[name]), "disagreements")
    places = Paginator(waiting(request.project)[queue], 1)
    places.count = counts[queue]
    place = places.get_page(request.GET.get("at"))
    mine = reviews.reviews_of(request.project).filter(author=request.user)
    context |= {
        "queue": queue,
        "place": place,
        "here": f"queue={queue}&at={place.number}",
        "last_review": mine.first(),
    }
    for passage_id in place:
        context |= _case(request, _passage(request, passage_id))
    return render(request, "review/queue.html", context)


@project_view(Role.REVIEWER)
@never_cache
def review_passage(request: ProjectRequest, passage_id: int) -> HttpResponse:
    context = _queues(request) | _case(request, _passage(request, passage_id))
    return render(request, "review/queue.html", context)


@project_view(Role.REVIEWER)
def settled(request: ProjectRequest) -> HttpResponse:
    rows = reviews.reviews_of(request.project)
    rows = rows.prefetch_related("author", "passage__item", "marks__label")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context = _queues(request) | {"page": page, "queue": "settled"}
    return render(request, "review/settled.html", context)


def _queues(request: ProjectRequest) -> dict[str, Any]:
    counts = {name: ids.count() for name, ids in waiting(request.project).items()}
    segments = [(name, title, counts[name]) for name, title in REASONS.items()]
    return {"counts": counts, "segments": segments}


def _case(request: ProjectRequest, passage: Passage) -> dict[str, Any]:
    project, case = request.project, case_of(passage)
    said = comments.comments_for(request.user, request.role, project)
    return {
        "passage": passage,
        "case": case,
        "options": shown_options(case),
        "comments": said.filter(passage=passage),
        "is_flagged": comments.open_flags(project).filter(passage=passage).exists(),
        "is_known": project.known_answers.filter(passage=passage).exists(),
    }


def _passage(request: ProjectRequest, passage_id: int) -> Passage:
    return passage_for(request.user, request.role, request.project, passage_id)


@project_view(Role.REVIEWER)
@never_cache
def edit(request: ProjectRequest, passage_id: int) -> HttpResponse:
    """When no answer is right: the project's editor, starting from one of them."""
    case = case_of(_passage(request, passage_id))
    start = next(
        (a for a in case.history if str(a.pk) == request.GET.get("from")), None
    )
    context = passage_card(request, case.passage, None, start)
    context |= {"correcting": True, "case": case, "back": _place(request, passage_id)}
    return render(request, "review/edit.html", context)


@project_view(Role.REVIEWER)
@require_POST
def settle(request: ProjectRequest, passage_id: int) -> HttpResponseBase:
    passage, form = _passage(request, passage_id), ReviewForm(request.POST)
    from_editor = "correcting" in request.POST
    try:
        chosen = cleaned(form)
        with transaction.atomic():
            verdict = reviews.review(
                passage, request.user, chosen["marks"], seen=chosen["seen"]
            )
            keep_links(verdict, form.links)
    except Refused as refusal:
        if from_editor:
            return show_problem(request, refusal)
        raise
    place = _place(request, passage_id)
    return HttpResponseClientRedirect(place) if from_editor else redirect(place)


def _place(request: ProjectRequest, passage_id: int) -> str:
    if "queue" not in request.GET:
        return reverse("review-passage", args=[request.project.pk, passage_id])
    query = {name: request.GET.get(name, "") for name in ("queue", "at")}
    return reverse("review", args=[request.project.pk], query=query)


@project_view(Role.REVIEWER)
@require_POST
def undo_review(request: ProjectRequest, answer_id: int) -> HttpResponseBase:
    verdict = reviews.own_review(request.user, request.project, answer_id)
    reviews.withdraw_review(verdict)
    messages.success(request, "Your last review is undone.")
    return redirect(_place(request, verdict.passage_id))


@project_view(Role.REVIEWER)
@require_POST
def dismiss(request: ProjectRequest, passage_id: int) -> HttpResponseBase:
    comments.dismiss_flags(_passage(request, passage_id))
    return redirect(_place(request, passage_id))


@project_view(Role.LEAD)
@require_POST
def toggle_known(request: ProjectRequest, passage_id: int) -> HttpResponseBase:
    passage = _passage(request, passage_id)
    if "remove" in request.POST:
        known_answers.remove_known_answers(
            request.project, by=request.user, passage=passage
        )
    else:
        known_answers.make_known(passage, by=request.user)
    return go_back(request)


@project_view(Role.ANNOTATOR)
@require_POST
def comment(request: ProjectRequest, passage_id: int) -> HttpResponse:
    """Only its own box is replaced, so that an editor beside it keeps its work."""
    passage = _passage(request, passage_id)
    context: dict[str, Any] = {"passage": passage}
    try:
        said = cleaned(CommentForm(request.POST))
        context["saved"] = comments.add_comment(passage, request.user, **said)
    except Refused as refusal:
        context |= {"problem": refusal, "draft": request.POST.get("text", "")}
    return render(request, "review/_comment_box.html", context)
