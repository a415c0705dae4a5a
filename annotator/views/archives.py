from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.forms.base import refusals_shown_on
from annotator.forms.imports import RestoreForm
from annotator.services.archives import require_admin, start_restoring
from annotator.views.base import UserRequest


def restore(request: UserRequest) -> HttpResponse:
    require_admin(request.user)
    form = RestoreForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(
                start_restoring(**form.cleaned_data, lead=request.user).project
            )
    return render(request, "imports/restore.html", {"form": form})
