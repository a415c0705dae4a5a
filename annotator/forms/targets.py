from django import forms

from annotator.models import Target


class TargetForm(forms.Form):
    metric = forms.ChoiceField(choices=Target.Metric.choices)
    percent = forms.FloatField()
