from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Role, Target
from annotator.services import label_searches, targets
from annotator.services.curves import curve_of
from annotator.services.scores import headline_of, why_no_score
from annotator.services.status import progress_of


class EstimateSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="With `high`, a 95% interval.")
    high = serializers.FloatField()


def _estimate(name: str) -> EstimateSerializer:
    return EstimateSerializer(source=f"scores.{name}", allow_null=True)


class MeasuredSerializer(serializers.Serializer):
    model = serializers.IntegerField(allow_null=True, help_text="Its number.")
    answers = serializers.IntegerField(allow_null=True, help_text="Behind the scores.")
    macro_f1 = _estimate("macro_f1")
    micro_f1 = _estimate("micro_f1")
    macro_precision = _estimate("macro_precision")
    micro_precision = _estimate("micro_precision")
    macro_recall = _estimate("macro_recall")
    micro_recall = _estimate("micro_recall")


class PointSerializer(MeasuredSerializer):
    labels = serializers.IntegerField(help_text="That trained this model.")
    hours = serializers.FloatField()


class TargetSerializer(serializers.Serializer):
    metric = serializers.ChoiceField(Target.Metric.choices)
    f1 = serializers.FloatField()


def _range(child: serializers.Field) -> serializers.ListField:
    return serializers.ListField(
        child=child,
        allow_null=True,
        help_text="Low, likely and high. Null: more than is left to label.",
    )


class OutlookSerializer(serializers.Serializer):
    target = TargetSerializer()
    outlook = serializers.ChoiceField([s.value for s in targets.State], source="state")
    answers = _range(serializers.IntegerField(allow_null=True))
    hours = _range(serializers.FloatField(allow_null=True))


class ScoresSerializer(MeasuredSerializer):
    why_no_score = serializers.CharField(allow_null=True)
    from_test_set = serializers.BooleanField(allow_null=True)
    left_out = serializers.IntegerField(
        allow_null=True, help_text="Reserved passages that are skipped or in dispute."
    )
    curve = PointSerializer(many=True)
    forecast = OutlookSerializer(allow_null=True)


class Scores(ProjectEndpoint):
    serializer_class = ScoresSerializer
    needs_to_read = Role.ANNOTATOR

    def get(self, request: Request, project_id: int) -> Response:
        """The scores of the model in use, its learning curve, and the forecast."""
        project = self.project
        headline, progress = headline_of(project), progress_of(project, self.role)
        curve = curve_of(project) if headline else []
        scores: dict[str, Any] = (
            vars(headline) if headline else {"why_no_score": why_no_score(project)}
        )
        forecast = targets.outlook_of(
            project, headline, curve, unlabelled=progress.total - progress.labelled
        )
        if self.role < Role.REVIEWER:  # It would tell them when they had disagreed.
            scores = scores | {"left_out": None}
        return self.show(scores | {"curve": curve, "forecast": forecast})


class TargetDetail(ProjectEndpoint):
    serializer_class = TargetSerializer

    def put(self, request: Request, project_id: int) -> Response:
        """Set the score at which you would stop, from 0 to 1."""
        targets.set_target(self.project, **self.validated(TargetSerializer))
        return self.show(targets.target_of(self.project))

    def delete(self, request: Request, project_id: int) -> Response:
        """Have no target."""
        targets.clear_target(self.project)
        return Response(status=204)


class FindMore(ProjectEndpoint):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, project_id: int, label_id: int) -> Response:
        """Steer the queue towards this label, until it has ten more examples."""
        label_searches.start_search(get_object_or_404(self.project.labels, pk=label_id))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, label_id: int) -> Response:
        """Stop steering."""
        label_searches.stop_search(get_object_or_404(self.project.labels, pk=label_id))
        return Response(status=204)
