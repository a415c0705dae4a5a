from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from annotator.services.errors import Refused


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


class Lines(forms.CharField):
    """A list, typed or pasted one entry to a line."""

    widget = forms.Textarea(attrs={"rows": 5})

    def clean(self, value: Any) -> list[str]:
        return [line for line in super().clean(value).splitlines() if line.strip()]


@contextmanager
def refusals_shown_on(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        form.add_error(None, str(refusal))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For a form that is not shown again: its first error becomes a refusal."""
    for name, errors in form.errors.items():
        raise Refused(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data
