from django import forms

from modeling.types import Mark

LARGEST_NUMBER = 2**31 - 1


class AnswerForm(forms.Form):
    """What the editors send: `marks` is JSON, a list of [label id, start, end]."""

    marks = forms.JSONField(required=False)
    skipped = forms.BooleanField(required=False)
    seconds = forms.FloatField(required=False, min_value=0)

    def clean_marks(self) -> list[Mark]:
        rows = self.cleaned_data["marks"]
        if (
            rows is None
            and self.data.get("marks") != "[]"
            and not self.data.get("skipped")
        ):
            raise forms.ValidationError("There is no answer.")
        if not isinstance(rows or [], list) or not all(map(_is_mark, rows or [])):
            raise forms.ValidationError("These are not marks.")
        return [Mark(*row) for row in rows or []]


def _is_mark(row: object) -> bool:
    match row:
        case [int(label), None, None]:
            return 0 <= label <= LARGEST_NUMBER
        case [int(), int(), int()]:
            return all(0 <= number <= LARGEST_NUMBER for number in row)
    return False
