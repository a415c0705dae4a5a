from importlib.metadata import version as release_of

from django.template.loader import render_to_string

from annotator.models import ModelVersion
from annotator.services.encoders import is_tuned
from annotator.services.scores import headline


def model_card(version: ModelVersion) -> str:
    """The README of an exported model, in Markdown."""
    project = version.project
    tuned = is_tuned(version.encoder)
    context = {
        "version": version,
        "project": project,
        "encoder": project.wanted_encoder if tuned else version.encoder,
        "tuned": tuned,
        "labels": project.labels.all(),
        "headline": headline(version),
        "release": release_of("handful"),
    }
    return render_to_string("versions/card.md", context)
