from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.api.marks import MarksSerializer
from annotator.models import ModelVersion
from annotator.services import versions
from annotator.services.jobs import request_job
from annotator.views.downloads import model_response


class VersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ModelVersion
        fields = [
            *("number", "trained_on", "encoder", "method"),
            *("seed", "pinned", "created_at"),
        ]


class PinSerializer(serializers.Serializer):
    model = serializers.IntegerField(allow_null=True, help_text="null: the newest.")


class TextsSerializer(serializers.Serializer):
    texts = serializers.ListField(child=serializers.CharField(trim_whitespace=False))
    model = serializers.IntegerField(
        default=None, help_text="The one in use if absent."
    )
    neighbours = serializers.IntegerField(default=0, min_value=0, max_value=20)


class PredictionSerializer(MarksSerializer):
    text = serializers.CharField()
    confidence = serializers.FloatField(required=False)
    nearest = serializers.JSONField(required=False, help_text="Labelled examples.")


class VersionList(ProjectEndpoint):
    serializer_class = VersionSerializer

    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The models that are kept."""
        return self.show_page(versions.kept_versions(self.project))


class PinnedVersion(ProjectEndpoint):
    serializer_class = PinSerializer

    def put(self, request: Request, project_id: int) -> Response:
        """Roll back to a model and stay on it, or follow the newest again."""
        body = self.validated(PinSerializer)
        versions.pin_version(self.project, body["model"])
        return self.show(body)


class VersionFile(ProjectEndpoint):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, project_id: int, number: int) -> FileResponse:
        """A zip of a folder that predicts with no network."""
        return model_response(self.project, number)


class Predictions(ProjectEndpoint):
    pagination_class = None

    @extend_schema(request=TextsSerializer, responses=PredictionSerializer(many=True))
    def post(self, request: Request, project_id: int) -> Response:
        """Predict up to 1,000 texts."""
        body = self.validated(TextsSerializer)
        return Response(
            versions.predict(self.project, number=body.pop("model"), **body)
        )


class Tune(ProjectEndpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Fine-tune the encoder now. It is adopted only if it validates better."""
        return self.show(request_job(self.project, "tune"), status=202)
