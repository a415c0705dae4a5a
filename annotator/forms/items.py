from typing import Any

from django import forms

from annotator.forms.answers import LARGEST_NUMBER, AnswerForm
from annotator.services.errors import Refused
from annotator.services.exploring import STATES, Query
from modeling.types import Mark

WAYS = [("meaning", "By meaning")]
ORDERS = [("surest", "Surest first"), ("least_sure", "Least sure first")]


def _id(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        min_value=1, max_value=LARGEST_NUMBER, help_text=help_text
    )


class QueryForm(forms.Form):
    """The query string of the table, on the page and in the API."""

    text = forms.CharField(max_length=500, help_text='Words, and "whole phrases".')
    by = forms.ChoiceField(choices=[("words", "By words"), *WAYS])
    like = _id("A passage's id: those most like it come first.")
    state = forms.ChoiceField(choices=[(key, STATES[key][0]) for key in STATES])
    label = _id("The id of a label that the final answer has.")
    person = _id("The id of a user who answered.")
    column = forms.CharField(max_length=500, help_text="name=value, as imported.")
    predicted = _id("The id of a label that the model gives.")
    min_confidence = forms.FloatField(min_value=0, max_value=100, help_text="In %.")
    max_confidence = forms.FloatField(min_value=0, max_value=100, help_text="In %.")
    order = forms.ChoiceField(choices=ORDERS)
    duplicates = forms.BooleanField(help_text="Only near-duplicates, group by group.")

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.required = False

    def clean_column(self) -> tuple[str, str] | None:
        name, equals, value = self.cleaned_data["column"].partition("=")
        if name and not equals:
            raise forms.ValidationError("Write it as name=value.")
        return (name, value) if equals else None

    def query(self) -> Query:
        for field, errors in self.errors.items():
            raise Refused(f"{self[field].label}: {errors[0]}")
        shares = {
            name: self.cleaned_data[name] / 100
            for name in ("min_confidence", "max_confidence")
            if self.cleaned_data[name] is not None
        }
        return Query(**self.cleaned_data | shares)


class IdList(forms.Field):
    """Repeated fields, each with one id or several between spaces."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        one = _id("")
        return [one.clean(part) for part in " ".join(value or []).split()]


class BulkForm(forms.Form):
    """To confirm, each passage gets the prediction that its row showed."""

    passages = IdList(error_messages={"required": "Select some items first."})
    action = forms.ChoiceField(choices=[(a, a) for a in ("set", "add", "confirm")])
    label = forms.IntegerField(required=False, min_value=0)  # 0: none applies.

    def marks(self) -> dict[int, list[Mark]]:
        for errors in self.errors.values():
            raise Refused(errors[0])
        passages, label = self.cleaned_data["passages"], self.cleaned_data["label"]
        if self.cleaned_data["action"] == "confirm":
            return self._shown(passages)
        if label is None:
            raise Refused("Choose the label to give them.")
        return {pk: [Mark(label)] if label else [] for pk in passages}

    def _shown(self, passages: list[int]) -> dict[int, list[Mark]]:
        """From the page, since the model may have changed its mind since."""
        shown = {
            pk: AnswerForm({"marks": self.data.get(f"shown-{pk}")}) for pk in passages
        }
        marks = {
            pk: form.cleaned_data["marks"]
            for pk, form in shown.items()
            if form.is_valid()
        }
        if not marks:
            raise Refused("None of those items shows a prediction to confirm.")
        return marks
