from django import forms
from django.utils.html import format_html

from annotator.forms.base import Lines
from annotator.models import Project
from annotator.services.projects import MAX_BATCH_SIZE, NAME_LENGTH

EXAMPLES = {
    Project.Kind.CLASSIFY: "such as the reason for a complaint",
    Project.Kind.MULTILABEL: "such as every topic of an article",
    Project.Kind.SPANS: "words inside a text, such as people and dates",
}


class NewProjectForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH, widget=forms.TextInput({"autofocus": True})
    )
    kind = forms.ChoiceField(
        label="What do you want to mark?",
        choices=[
            (kind, format_html('{} <span class="hint">{}</span>', kind.label, example))
            for kind, example in EXAMPLES.items()
        ],
        initial=Project.Kind.CLASSIFY,
        widget=forms.RadioSelect,
    )
    labels = Lines(
        required=False,
        help_text="One on each line. The model learns from clear names before you "
        "label anything. You can also add labels as you go, or import them.",
    )


class ProjectSettingsForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH)
    language = forms.ChoiceField(
        required=False,
        choices=Project.Language.choices,
        help_text="It decides which language model reads the texts.",
    )
    batch_size = forms.IntegerField(
        min_value=1,
        max_value=MAX_BATCH_SIZE,
        help_text="The model is trained again after this many answers.",
    )


class EncoderForm(forms.Form):
    name = forms.CharField(
        label="Model",
        required=False,
        max_length=500,
        help_text="A Hugging Face id, with an optional @revision, or a folder on the "
        "server. It needs safetensors weights, and no code of its own is run. "
        "Leave it empty to pick by language.",
    )


class PredictionForm(forms.Form):
    text = forms.CharField(
        label="Try it on a text", strip=False, widget=forms.Textarea({"rows": 3})
    )
