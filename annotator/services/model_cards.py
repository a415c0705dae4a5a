from importlib.metadata import version as release_of

from django.template.loader import render_to_string

from annotator.models import ModelVersion
from annotator.services.encoders import is_tuned, original_of, pretraining_behind
from annotator.services.methods import method_behind
from annotator.services.scores import headline
from modeling.methods import MODELS


def model_card(version: ModelVersion) -> str:
    """The README of an exported model, in Markdown."""
    project = version.project
    tuned = is_tuned(version.encoder)
    encoder = project.wanted_encoder if tuned else version.encoder
    pretraining, method = pretraining_behind(project, encoder), method_behind(version)
    uses_encoder = method.model == "default" or MODELS[method.model].needs_encoder
    context = {
        "version": version,
        "project": project,
        "method": method,
        "encoder": original_of(project, encoder) if uses_encoder else "",
        "tuned": tuned and uses_encoder,
        "pretraining": pretraining if uses_encoder else None,
        "labels": project.labels.all(),
        "headline": headline(version),
        "release": release_of("handful"),
    }
    return render_to_string("versions/card.md", context)
