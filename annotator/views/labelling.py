from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, reswap, retarget

from annotator.forms.answers import AnswerForm
from annotator.models import Role
from annotator.services.answers import (
    answers_by,
    overruled_answers,
    own_answer,
    passage_for,
    submit_answer,
    withdraw_answer,
)
from annotator.services.batches import turn
from annotator.services.chains import keep_links
from annotator.services.comments import comments_for
from annotator.services.errors import Refused
from annotator.services.leases import lease_next
from annotator.views.base import PAGE_SIZE, ProjectRequest, project_view
from annotator.views.cards import correction_card, leased_card, next_card


@project_view(Role.ANNOTATOR)
@never_cache
def label(request: ProjectRequest) -> HttpResponse:
    template = "label/_card.html" if request.htmx else "label/page.html"
    return render(request, template, next_card(request))


@project_view(Role.ANNOTATOR)
@require_POST
def answer(request: ProjectRequest, passage_id: int) -> HttpResponse:
    passage = passage_for(request.user, request.role, request.project, passage_id)
    form, corrects = AnswerForm(request.POST), "correcting" in request.POST
    try:
        if not form.is_valid():
            raise Refused("The answer could not be read. Reload and try again.")
        with turn(request.project):  # One lock and one write to disk serve both.
            saved = submit_answer(passage, request.user, **form.cleaned_data)
            keep_links(saved, form.links)
            lease = None if corrects else lease_next(request.project, request.user)
    except Refused as refusal:
        return show_problem(request, refusal)
    if corrects:
        messages.success(request, "Your answer is corrected.")
        return HttpResponseClientRedirect(reverse("history", args=[request.project.pk]))
    return render(request, "label/_card.html", leased_card(request, lease))


def show_problem(request: ProjectRequest, refusal: Refused) -> HttpResponse:
    """Only the message changes, so that the editor keeps the work in it."""
    problem = render(request, "label/_problem.html", {"problem": refusal})
    return reswap(retarget(problem, "#problem"), "innerHTML")


@project_view(Role.ANNOTATOR)
@require_POST
def undo(request: ProjectRequest, answer_id: int) -> HttpResponse:
    undone = own_answer(request.user, request.project, answer_id)
    withdraw_answer(undone)
    return render(request, "label/_card.html", next_card(request, undone=undone))


@project_view(Role.ANNOTATOR)
def history(request: ProjectRequest) -> HttpResponse:
    user, project = request.user, request.project
    overruled = overruled_answers(user, project)
    mine, only = answers_by(user, project), ""
    if "skipped" in request.GET:
        mine, only = mine.filter(skipped=True), "skipped"
    elif "overruled" in request.GET:
        mine, only = overruled, "overruled"
    mine = mine.prefetch_related(
        "passage__item",
        "marks__label",
        Prefetch("passage__comments", comments_for(user, request.role, project)),
    )
    page = Paginator(mine, PAGE_SIZE).get_page(request.GET.get("page"))
    prefetch_related_objects(
        [answer.passage for answer in page if answer.overruled],
        "final__marks__label",
        "final__passage__item",
    )
    context = {"page": page, "only": only, "overruled": overruled.count()}
    return render(request, "label/history.html", context)


@project_view(Role.ANNOTATOR)
@never_cache
def correct(request: ProjectRequest, passage_id: int) -> HttpResponse:
    mine = answers_by(request.user, request.project)
    current = get_object_or_404(mine, passage=passage_id)
    return render(request, "label/page.html", correction_card(request, current))
