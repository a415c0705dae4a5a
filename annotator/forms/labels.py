from typing import Any

from django import forms

from annotator.forms.base import Lines
from annotator.models import Guidelines, Label

COLOURS = "blue orange green pink olive cyan violet red teal amber azure lime".split()  # noqa: SIM905


class PasteForm(forms.Form):
    names = forms.CharField(
        label="Add labels",
        strip=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. From a spreadsheet you can paste up to three "
        "columns: name, description and group.",
    )


class Swatches(forms.RadioSelect):
    template_name = "labels/_swatches.html"


class LabelForm(forms.Form):
    name = forms.CharField(
        max_length=Label.NAME_LENGTH,
        help_text="A new name shows at once in all answers, charts and exports.",
    )
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="When it applies. Annotators see this, and the model learns from it.",
    )
    examples = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. Annotators see them in the guidelines.",
    )
    group = forms.CharField(
        required=False,
        max_length=Label.GROUP_LENGTH,
        widget=forms.TextInput({"list": "groups"}),
        help_text="A group's labels stand together, and typing its name finds them.",
    )
    key = forms.CharField(
        required=False,
        max_length=1,
        help_text="A letter. With Shift, it always picks this label.",
    )
    hue = forms.TypedChoiceField(
        label="Colour", coerce=int, choices=list(enumerate(COLOURS)), widget=Swatches
    )


class MergeForm(forms.Form):
    into: "forms.ModelChoiceField[Label]" = forms.ModelChoiceField(
        None, label="Merge it into", empty_label="Choose a label"
    )

    def __init__(self, data: Any, *, label: Label) -> None:
        super().__init__(data)
        others = label.project.labels.exclude(pk=label.pk).order_by("name")
        self.fields["into"].queryset = others  # type: ignore[attr-defined]


class SplitForm(forms.Form):
    labels = Lines(
        label="Finer labels to add",
        required=False,
        help_text="One on each line. Leave it empty if they exist already.",
    )


class DeleteForm(forms.Form):
    answers = forms.IntegerField(widget=forms.HiddenInput)
    keep_empty = forms.BooleanField(required=False)


class GuidelinesForm(forms.Form):
    markdown = forms.CharField(
        label="Guidelines",
        required=False,
        max_length=Guidelines.LENGTH,
        widget=forms.Textarea({"rows": 20, "dir": "auto"}),
        help_text="Markdown: # headings, **bold**, - lists, tables and links.",
    )
