from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.changes import ChangeSerializer
from annotator.api.marks import (
    GivenMarksSerializer,
    marks_named,
    read_marks,
)
from annotator.forms.answers import LARGEST_NUMBER
from annotator.models import Role
from annotator.services.bulk import MOST_AT_ONCE, label_in_bulk, mark_in_bulk
from annotator.services.labels import label_ids


class BulkSerializer(serializers.Serializer):
    passages = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_NUMBER)
    )
    labels = serializers.ListField(child=serializers.CharField())
    keep_others = serializers.BooleanField(
        default=False, help_text="Add to the labels that each has."
    )


class OwnMarksSerializer(GivenMarksSerializer):
    passage = serializers.IntegerField(min_value=1, max_value=LARGEST_NUMBER)


class BulkAnswersSerializer(serializers.Serializer):
    answers = serializers.ListField(child=OwnMarksSerializer(), max_length=MOST_AT_ONCE)


class LabelledSerializer(serializers.Serializer):
    change = ChangeSerializer(allow_null=True, help_text="Undo it by its id.")
    labelled = serializers.IntegerField()
    reserved = serializers.IntegerField(help_text="Left alone, to keep scores honest.")


class BulkEndpoint(ProjectEndpoint):
    serializer_class = LabelledSerializer
    needs_to_read = needs_to_write = Role.REVIEWER


class BulkLabels(BulkEndpoint):
    @extend_schema(request=BulkSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Give many passages the same labels. Over others' answers, it is a review."""
        body = self.validated(BulkSerializer)
        labels = [mark.label for mark in read_marks(self.project, body)]
        done = label_in_bulk(
            self.project,
            self.user,
            dict.fromkeys(body["passages"], labels),
            keep_others=body["keep_others"],
        )
        return self.show(done)


class BulkAnswers(BulkEndpoint):
    @extend_schema(request=BulkAnswersSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Give many passages each its own labels or spans, say those predicted."""
        rows = self.validated(BulkAnswersSerializer)["answers"]
        ids = label_ids(self.project)
        marks = {row["passage"]: marks_named(row, ids) for row in rows}
        return self.show(mark_in_bulk(self.project, self.user, marks))
