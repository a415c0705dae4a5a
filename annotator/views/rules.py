"""A span project's own settings, word lists and patterns."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import refusals_shown_on
from annotator.forms.spans import RuleForm, SpanSettingsForm
from annotator.models import Role, Rule
from annotator.services.rules import remove_rule, save_rule, try_rule
from annotator.services.span_settings import change_span_settings
from annotator.views.base import ProjectRequest, project_view

EXAMPLES_SHOWN = 12


@project_view(Role.LEAD)
def span_settings(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if project.task != "spans":
        raise Http404
    posted = request.POST if request.method == "POST" else None
    form = SpanSettingsForm(posted, initial=vars(project))
    if form.is_valid():
        change_span_settings(project, by=request.user, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("span-settings", project.pk)
    context = {"form": form, "rules": project.rules.select_related("label")}
    return render(request, "rules/list.html", context)


@project_view(Role.LEAD)
def new_rule(request: ProjectRequest) -> HttpResponse:
    kind = Rule.Kind.PATTERN if "pattern" in request.GET else Rule.Kind.WORDS
    return _edit(request, Rule(project=request.project, kind=kind))


@project_view(Role.LEAD)
def edit_rule(request: ProjectRequest, rule_id: int) -> HttpResponse:
    return _edit(request, get_object_or_404(request.project.rules, pk=rule_id))


def _edit(request: ProjectRequest, rule: Rule) -> HttpResponse:
    form = RuleForm(request.POST or None, rule=rule)
    if form.is_valid():
        with refusals_shown_on(form):
            save_rule(rule, by=request.user, **form.cleaned_data)
            messages.success(request, "It is saved, and suggests from now on.")
            return redirect("edit-rule", request.project.pk, rule.pk)
    found, tried = try_rule(rule) if rule.pk and not rule.problem else ([], 0)
    context = {
        "form": form,
        "rule": rule,
        "found": len(found),
        "tried": tried,
        "examples": found[:EXAMPLES_SHOWN],
    }
    return render(request, "rules/edit.html", context)


@project_view(Role.LEAD)
@require_POST
def delete_rule(request: ProjectRequest, rule_id: int) -> HttpResponse:
    remove_rule(get_object_or_404(request.project.rules, pk=rule_id), by=request.user)
    messages.success(request, "It is deleted. No answer has changed.")
    return redirect("span-settings", request.project.pk)
