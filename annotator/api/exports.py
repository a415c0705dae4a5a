from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotator.api.base import ProjectEndpoint
from annotator.formats.writing import WRITERS
from annotator.views.downloads import export_response


class ExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(WRITERS), default="jsonl")
    all = serializers.BooleanField(default=False, help_text="Unlabelled items too.")


class ExportFile(ProjectEndpoint):
    @extend_schema(parameters=[ExportSerializer], responses={(200, "*/*"): bytes})
    def get(self, request: Request, project_id: int) -> HttpResponseBase:
        """Stream the labelled items."""
        query = ExportSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        chosen = query.validated_data
        return export_response(self.project, chosen["format"], everything=chosen["all"])


urlpatterns = [path("export/", ExportFile.as_view())]
