from django import forms

from modeling.scoring.outcomes import Kind


class OutcomeFilter(forms.Form):
    """Which cell of the dashboard was opened. The numbers are labels' ids."""

    kind = forms.ChoiceField(choices=[(k.value, k.value) for k in Kind], required=False)
    wanted = forms.IntegerField(required=False)
    found = forms.IntegerField(required=False)
    about = forms.IntegerField(required=False)
