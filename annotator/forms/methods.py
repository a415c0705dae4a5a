from django import forms

from annotator.services.pretraining import MOST_STEPS

NAME_LENGTH = 500


class VectorFileForm(forms.Form):
    file = forms.FileField(
        label="Vector file",
        help_text="Text, with a word and its numbers on each line, as in fastText's "
        ".vec files. Without one, FastText learns vectors from your texts.",
    )


def _name(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=NAME_LENGTH
    )


class ModelNamesForm(forms.Form):
    bert_model = _name(
        "BERT model", "For frozen and fine-tuned BERT. By default, the project's own."
    )
    translation_model = _name("Translation model", "For back-translation.")
    translation_languages = _name(
        "Languages", "The texts' own and one to go through, as in French,English."
    )
    generating_model = _name("Generating model", "For generation by label.")


class PretrainingForm(forms.Form):
    from_scratch = forms.TypedChoiceField(
        label="Start from",
        choices=[
            ("no", "The project's language model"),
            ("yes", "Nothing: a small new model, with a tokenizer of its own"),
        ],
        coerce="yes".__eq__,
        initial="no",
        widget=forms.RadioSelect,
    )
    next_sentence = forms.BooleanField(
        label="Also learn whether one sentence follows another", required=False
    )
    steps = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_STEPS,
        help_text="A step reads about 700 words. Leave it empty to go by the amount "
        "of text.",
    )
