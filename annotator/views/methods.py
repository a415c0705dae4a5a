from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.base import cleaned
from annotator.forms.methods import ModelNamesForm, VectorFileForm
from annotator.models import Role
from annotator.services import methods, word_vectors
from annotator.services.errors import Refused
from annotator.views.base import ProjectRequest, project_view
from annotator.views.parts import parts_for
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.methods import MODELS, UNLABELLED, Method


@project_view(Role.LEAD)
def method_page(request: ProjectRequest) -> HttpResponse:
    project, error = request.project, ""
    shown = in_use = methods.parts_of(project)
    if request.method == "POST":
        shown = Method(
            request.POST.get("model", ""),
            tuple(request.POST.getlist("unlabelled")),
            tuple(request.POST.getlist("augmentation")),
        )
        try:
            methods.change_method(project, shown.to_json(), by=request.user)
        except Refused as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"The project now learns by “{shown.title}”.")
            return redirect("method", project.pk)
    models = parts_for(project.task, MODELS, [shown.model])
    context = {
        "in_use": in_use,
        "error": error,
        "models": models,
        "plain_models": [f"“{part.title}”" for part in models if part.is_plain],
        "unlabelled": parts_for(project.task, UNLABELLED, shown.unlabelled),
        "augmentations": parts_for(project.task, AUGMENTATIONS, shown.augmentation),
        "vector_form": VectorFileForm(),
        "names_form": ModelNamesForm(initial=project.method_options),
    }
    return render(request, "methods/method.html", context)


@project_view(Role.LEAD)
@require_POST
def upload_vectors(request: ProjectRequest) -> HttpResponse:
    file = cleaned(VectorFileForm(request.POST, request.FILES))["file"]
    word_vectors.store_vector_file(request.project, file, by=request.user)
    messages.success(request, "FastText will read these vectors.")
    return redirect("method", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def remove_vectors(request: ProjectRequest) -> HttpResponse:
    word_vectors.remove_vector_file(request.project, by=request.user)
    return redirect("method", request.project.pk)


@project_view(Role.LEAD)
@require_POST
def name_models(request: ProjectRequest) -> HttpResponse:
    names = cleaned(ModelNamesForm(request.POST))
    methods.name_models(request.project, names, by=request.user)
    messages.success(request, "The names are saved.")
    return redirect("method", request.project.pk)
