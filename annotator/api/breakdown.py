from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.scores import EstimateSerializer
from annotator.models import Role
from annotator.services.breakdown import breakdown_of, find_outcomes, with_passages
from modeling.scoring.outcomes import Kind

OUTCOMES = [kind.value for kind in Kind]


class LabelScoreSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="label.pk")
    name = serializers.CharField(source="label.name")
    trained = serializers.IntegerField(help_text="Its training examples.")
    examples = serializers.IntegerField(help_text="Its examples in the scoring sample.")
    said = serializers.IntegerField(help_text="How often the model gave it there.")
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    f1 = EstimateSerializer(allow_null=True)
    outcomes = serializers.DictField(child=serializers.IntegerField(), source="kinds")
    sought = serializers.BooleanField()


class ConfusionSerializer(serializers.Serializer):
    wanted = serializers.IntegerField(source="wanted.pk")
    found = serializers.IntegerField(source="found.pk")
    times = serializers.IntegerField()


class BreakdownSerializer(serializers.Serializer):
    labels = LabelScoreSerializer(many=True, source="rows")
    confusions = ConfusionSerializer(many=True)
    outcomes = serializers.DictField(child=serializers.IntegerField(), source="kinds")


class ExampleFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(OUTCOMES, required=False)
    wanted = serializers.IntegerField(
        required=False, help_text="The people's label id."
    )
    found = serializers.IntegerField(required=False, help_text="The model's label id.")
    about = serializers.IntegerField(required=False, help_text="A label's mistakes.")


def _mark(source: str) -> serializers.ListField:
    return serializers.ListField(
        source=source,
        child=serializers.IntegerField(allow_null=True),
        allow_null=True,
        help_text="A label's id, and a span's start and end in the item.",
    )


class ScoredExampleSerializer(serializers.Serializer):
    passage = serializers.IntegerField(source="passage.pk")
    start = serializers.IntegerField(source="passage.start")
    text = serializers.CharField(source="passage.text")
    kind = serializers.ChoiceField(OUTCOMES, source="outcome.kind")
    wanted = _mark("outcome.wanted")
    found = _mark("outcome.found")


class LabelScores(ProjectEndpoint):
    serializer_class = BreakdownSerializer
    needs_to_read = Role.REVIEWER

    def get(self, request: Request, project_id: int) -> Response:
        """Scores by label, and the pairs of labels that the model confuses."""
        return self.show(breakdown_of(self.project))


class NumberedPages(PageNumberPagination):
    page_size = 100


class ScoredExamples(ProjectEndpoint):
    pagination_class = NumberedPages
    serializer_class = ScoredExampleSerializer
    needs_to_read = Role.REVIEWER

    @extend_schema(
        parameters=[ExampleFilterSerializer],
        responses=ScoredExampleSerializer(many=True),
    )
    def get(self, request: Request, project_id: int) -> Response:
        """What people and the model said of the passages that score, mistakes first."""
        chosen = self.queried(ExampleFilterSerializer)
        page = self.paginate_queryset(find_outcomes(self.project, **chosen))
        examples = self.get_serializer(with_passages(page or []), many=True)
        return self.get_paginated_response(examples.data)
