from typing import Any

from django import forms
from django.http import QueryDict

from annotator.forms.answers import AnswerForm
from annotator.models import Comment, Import, Project, Role, User
from annotator.services import sharing
from annotator.services.invitations import NOTE_LENGTH


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda n: Role(int(n)))


class InvitationForm(RoleForm):
    note = forms.CharField(
        label="Who is it for? (optional)", max_length=NOTE_LENGTH, required=False
    )


class SharingForm(forms.Form):
    answers_wanted = forms.IntegerField(
        label="People per item",
        min_value=1,
        max_value=sharing.MOST_PEOPLE,
        help_text="With two or more, you see how well they agree.",
    )
    overlap_percent = forms.IntegerField(
        label="On this percent of items",
        min_value=1,
        max_value=100,
        help_text="Chosen at random. The rest get one answer.",
    )
    known_percent = forms.IntegerField(
        label="Percent known answers",
        min_value=0,
        max_value=sharing.MOST_KNOWN_PERCENT,
        help_text="Mixed, unmarked, into annotators' queues.",
    )


class ImportChoice(forms.ModelChoiceField):
    def label_from_instance(self, origin: Import) -> str:
        more = len(origin.files) - 1
        name = origin.files[0]["name"] if origin.files else f"Import {origin.pk}"
        return f"{name} and {more} more" if more > 0 else name


class ImportForm(forms.Form):
    """A form whose `origin` is one of the project's imports, or none."""

    def __init__(self, project: Project, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id=f"{type(self).__name__}-%s")
        self._offer("origin", project.imports.filter(published=True).defer("report"))

    def _offer(self, name: str, rows: Any) -> None:
        self.fields[name].queryset = rows  # type: ignore[attr-defined]


class KnownAnswersForm(ImportForm):
    origin = ImportChoice(
        None,
        label="Trust the labels from",
        empty_label="Reviews",
        required=False,
    )


class AssignmentForm(ImportForm):
    assignee = forms.ModelChoiceField(User.objects.none(), label="To", empty_label=None)
    count = forms.IntegerField(
        label="How many items",
        initial=100,
        min_value=1,
        max_value=sharing.MOST_ASSIGNED_AT_ONCE,
    )
    origin = ImportChoice(None, label="From", empty_label="Any import", required=False)
    column = forms.CharField(label="Only if this column", required=False)
    value = forms.CharField(label="Has this value", required=False)

    def __init__(self, project: Project, data: QueryDict | None = None) -> None:
        super().__init__(project, data)
        members = User.objects.filter(memberships__project=project)
        self._offer("assignee", members.order_by("username"))

    def clean_value(self) -> str:
        if self.cleaned_data["value"] and not self.cleaned_data.get("column"):
            raise forms.ValidationError("Name the column that has this value.")
        return self.cleaned_data["value"]


class CommentForm(forms.Form):
    text = forms.CharField(max_length=Comment.LENGTH, required=False)
    flag = forms.BooleanField(required=False)


class ReviewForm(AnswerForm):
    seen = forms.IntegerField(min_value=0)

    def clean_skipped(self) -> None:
        if self.cleaned_data["skipped"]:
            raise forms.ValidationError("A review cannot be a skip. Choose Cancel.")
