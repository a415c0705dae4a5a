from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.api.marks import MarksSerializer, write_marks
from annotator.forms.answers import LARGEST_NUMBER
from annotator.forms.items import QueryForm
from annotator.models import Role
from annotator.services.bulk import MOST_AT_ONCE
from annotator.services.exploring import find_passages, suggest_more
from annotator.services.labels import label_names, offered_ids
from annotator.services.listing import MOST_CHARACTERS, Row, rows_of
from annotator.services.mistakes import likely_mistakes, request_search


class SliceSerializer(serializers.Serializer):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_NUMBER)
    limit = serializers.IntegerField(default=50, min_value=1, max_value=MOST_AT_ONCE)


class RowSerializer(serializers.Serializer):
    passage = serializers.IntegerField()
    item = serializers.IntegerField()
    id = serializers.CharField(help_text="The item's id in the imported file.")
    start = serializers.IntegerField(help_text="Of the passage, in the item's text.")
    text = serializers.CharField(help_text=f"At most {MOST_CHARACTERS} characters.")
    meta = serializers.JSONField()
    reserved = serializers.BooleanField(help_text="It scores the model: no hints.")
    final = MarksSerializer(allow_null=True)
    predicted = MarksSerializer(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    group = serializers.IntegerField(allow_null=True, help_text="Of near-duplicates.")


class FoundSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    waiting = serializers.BooleanField(help_text="For the worker: ask again shortly.")
    predicting = serializers.BooleanField(help_text="Newer predictions are coming.")
    by_words = serializers.BooleanField(help_text="Likeness is by shared words only.")
    results = RowSerializer(many=True)


class MistakeSerializer(serializers.Serializer):
    passage = serializers.IntegerField()
    score = serializers.FloatField(help_text="How probably its label is wrong.")
    suggested = MarksSerializer()


def _parameter(name: str, field: Any) -> OpenApiParameter:
    types = {forms.IntegerField: int, forms.FloatField: float, forms.BooleanField: bool}
    return OpenApiParameter(
        name,
        types.get(type(field), str),
        description=field.help_text,
        enum=[value for value, _ in getattr(field, "choices", [])] or None,
    )


QUERY = [_parameter(*pair) for pair in QueryForm.base_fields.items()]


class Exploring(ProjectEndpoint):
    needs_to_read = needs_to_write = Role.REVIEWER
    pagination_class = None


class Search(Exploring):
    serializer_class = FoundSerializer

    @extend_schema(parameters=[SliceSerializer, *QUERY])
    def get(self, request: Request, project_id: int) -> Response:
        """Find passages by words or meaning, and filter them."""
        part = self.queried(SliceSerializer)
        found = find_passages(self.project, QueryForm(request.query_params).query())
        ids = found.ids[part["offset"] :][: part["limit"]]
        offered = offered_ids(self.project)
        rows, names = rows_of(found, ids, offered), label_names(self.project)
        results = [self._result(row, names) for row in rows]
        return self.show(vars(found) | {"count": len(found.ids), "results": results})

    def _result(self, row: Row, names: dict[int, str]) -> dict[str, Any]:
        fields = vars(row) | {"reserved": row.reserved}
        return fields | {
            name: None if marks is None else write_marks(self.project, marks, names)
            for name, marks in [("final", row.final), ("predicted", row.predicted)]
        }


class SuggestSpans(Exploring):
    serializer_class = JobSerializer

    @extend_schema(parameters=QUERY, request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Have the tagger read more of the passages that this query finds."""
        query = QueryForm(request.query_params).query()
        return self.show(suggest_more(self.project, query), status=202)


class Mistakes(Exploring):
    serializer_class = MistakeSerializer

    @extend_schema(responses=MistakeSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The labels that are likeliest to be wrong, the likeliest first."""
        names = label_names(self.project)
        rows = [
            {
                "passage": suspect.passage_id,
                "score": suspect.score,
                "suggested": write_marks(self.project, suspect.suggested, names),
            }
            for suspect in likely_mistakes(self.project)
        ]
        return Response(MistakeSerializer(rows, many=True).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Look for them again now."""
        return Response(JobSerializer(request_search(self.project)).data, status=202)
