from dataclasses import replace
from typing import Any, cast

from django import forms

from annotator.anonymising.identifiers import KINDS
from annotator.forms.base import Lines
from annotator.models import Project
from annotator.services.export_options import (
    ARCHIVE,
    OWN_SHEET,
    Anonymising,
    ExportOptions,
    formats_for,
)
from annotator.services.export_records import model_answers
from annotator.services.export_sheets import tables_of
from annotator.services.versions import current_version


class ExportForm(forms.Form):
    format = forms.ChoiceField(label="Format", required=False)
    all = forms.BooleanField(label="Include unlabelled items", required=False)
    model_labels = forms.BooleanField(
        label="Include the labels that the model has given, marked as its own",
        required=False,
    )
    predictions = forms.BooleanField(
        label="Fill in all the rest with predictions and their confidence",
        required=False,
    )
    each_answer = forms.BooleanField(
        label="A row for each person's answer, in place of the final label",
        required=False,
    )
    split = forms.BooleanField(
        label="Split into train, dev and test",
        required=False,
        help_text="The random checks are the test part. Duplicates stay together.",
    )
    label = forms.ChoiceField(label="Only the label", required=False)
    contains = forms.CharField(label="Only texts that contain", required=False)
    origin = forms.TypedChoiceField(
        label="Only the import", required=False, coerce=int, empty_value=None
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.names = list(project.labels.values_list("name", flat=True))
        formats = formats_for(project)
        origins = project.imports.filter(published=True, item_count__gt=0)
        if not (tables := tables_of(project)):
            del formats[OWN_SHEET]
        elif len(tables) == sum(len(origin.files) for origin in origins):
            # It holds every item, and whoever brought a spreadsheet wants it back.
            formats = {OWN_SHEET: formats[OWN_SHEET]} | formats
        imports = {
            origin.pk: ", ".join(stored["name"] for stored in origin.files)[:60]
            for origin in origins
        }
        self._offer("format", formats)
        self._offer("label", {"": "Any"} | {name: name for name in self.names})
        self._offer("origin", {"": "Any"} | imports)
        if not current_version(project):
            self.fields["predictions"].disabled = True
        if not model_answers().filter(project=project).exists():
            del self.fields["model_labels"]

    def _offer(self, name: str, choices: dict[Any, str]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = choices

    def options(self) -> ExportOptions:
        given = self.cleaned_data
        switches = ("model_labels", "predictions", "each_answer", "split")
        return ExportOptions(
            format=given["format"] or "jsonl",
            everything=given["all"],
            labels=[given["label"]] if given.get("label") else [],
            contains=given.get("contains", ""),
            origin=given.get("origin"),
            **{name: given.get(name, False) for name in switches},
        )


class AnonymiseForm(ExportForm):
    types = forms.MultipleChoiceField(
        label="Replace these spans, and every repeat of them",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    identifiers = forms.MultipleChoiceField(
        label="Replace these identifiers",
        required=False,
        choices=KINDS,
        initial=list(KINDS),
        widget=forms.CheckboxSelectMultiple,
    )
    hide = Lines(
        label="Also replace",
        required=False,
        help_text="Names or words, one to a line.",
        widget=forms.Textarea({"rows": 2}),
    )
    style = forms.ChoiceField(
        label="Replace them with",
        choices={
            "placeholders": "Placeholders, such as [PERSON_1]",
            "made-up": "Made-up values",
        },
        initial="placeholders",
        widget=forms.RadioSelect,
    )
    keep_metadata = forms.BooleanField(
        label="Keep ids, file names and other columns",
        required=False,
        help_text="Ids and file names stay as they are, and may give people away.",
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data, project)
        formats = formats_for(project)
        del formats[OWN_SHEET], formats[ARCHIVE]
        self._offer("format", formats)
        self._offer("types", {name: name for name in self.names})
        self.fields["types"].initial = self.names
        if project.task != "spans":
            del self.fields["types"]
        for name in (
            "model_labels",
            "predictions",
            "each_answer",
            "label",
            "contains",
            "origin",
        ):
            self.fields.pop(name, None)
        self.order_fields(["types", "identifiers", "hide", "style", "keep_metadata"])

    def options(self) -> ExportOptions:
        given = self.cleaned_data
        anonymising = Anonymising(
            types=given.get("types", []),
            identifiers=given["identifiers"],
            made_up=given["style"] == "made-up",
            keep_metadata=given["keep_metadata"],
            hide=given["hide"],
        )
        return replace(super().options(), anonymising=anonymising)
