from typing import Any

from django import forms

from annotator.models import Rule


class SpanSettingsForm(forms.Form):
    allows_overlap = forms.BooleanField(
        required=False,
        label="Spans may nest and overlap",
        help_text="All are stored and exported. Where they overlap, the model learns "
        "the longest. Switch this on before you import such spans.",
    )
    links_mentions = forms.BooleanField(
        required=False,
        label="Link the mentions of one entity",
        help_text="“Ada Byron” and “Byron” can then form a chain, which is exported, "
        "and gets one pseudonym when you anonymise.",
    )


class RuleForm(forms.Form):
    def __init__(self, data: Any, *, rule: Rule) -> None:
        super().__init__(data, initial={"label": rule.label_id, "text": rule.text})
        self.fields["label"] = forms.ModelChoiceField(
            rule.project.labels.filter(retired=False), empty_label=None
        )
        self.fields["text"] = _TEXT_FIELDS[rule.kind]()


def _words() -> forms.Field:
    return forms.CharField(
        label="Words and phrases",
        widget=forms.Textarea({"rows": 10, "dir": "auto"}),
        help_text="One on each line. They match whole words, and inflected forms.",
    )


def _pattern() -> forms.Field:
    return forms.CharField(
        label="Regular expression",
        widget=forms.TextInput({"spellcheck": "false", "autocomplete": "off"}),
        help_text=r"Such as \b\d{1,2}/\d{1,2}/\d{4}\b for dates. "
        "Begin with (?i) to ignore case.",
    )


_TEXT_FIELDS = {Rule.Kind.WORDS.value: _words, Rule.Kind.PATTERN.value: _pattern}
