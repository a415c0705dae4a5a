from django import forms

from annotator.services.chains import Links
from modeling.types import Mark

LARGEST_NUMBER = 2**31 - 1


class AnswerForm(forms.Form):
    """What the editors send: `marks` is JSON, a list of [label id, start, end].

    A span that is linked to others has its chain's number as a fourth value.
    """

    marks = forms.JSONField(required=False)
    skipped = forms.BooleanField(required=False)
    seconds = forms.FloatField(required=False, min_value=0)
    links: Links

    def clean_marks(self) -> list[Mark]:
        rows = self.cleaned_data["marks"]
        if rows is None and (
            self.data.get("marks") == "[]" or self.data.get("skipped")
        ):
            rows = []  # The field makes None of an empty list.
        marks, self.links = read_rows(rows)
        return marks


def read_rows(rows: object) -> tuple[list[Mark], Links]:
    if not isinstance(rows, list) or not all(map(_is_mark, rows)):
        raise forms.ValidationError("These are not marks.")
    links = {(row[1], row[2]): row[3] for row in rows if row[3:]}
    return [Mark(*row[:3]) for row in rows], links


def _is_mark(row: object) -> bool:
    match row:
        case [int(label), None, None]:
            return 0 <= label <= LARGEST_NUMBER
        case [int(), int(), int()] | [int(), int(), int(), int()]:
            return all(0 <= number <= LARGEST_NUMBER for number in row)
    return False
