from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.http import QueryDict

from annotator.models import User


class NewAccountForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User
        help_texts = {"username": ""}

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.fields[
            "password1"
        ].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].label = "Password, again"
        self.fields["password2"].help_text = ""


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)
