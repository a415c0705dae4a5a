from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.models import Import
from annotator.services.imports import receive_files, start_import


class UploadSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1)


class ImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "published", "item_count", "report", "job"]


class ImportList(ProjectEndpoint):
    serializer_class = ImportSerializer

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Upload files. The worker imports them, all or nothing."""
        files = self.validated(UploadSerializer)["file"]
        start_import(origin := receive_files(self.project, files, author=self.user))
        return self.show(origin, status=202)


class ImportDetail(ProjectEndpoint):
    serializer_class = ImportSerializer

    def get(self, request: Request, project_id: int, import_id: int) -> Response:
        """An import's progress and, once it is published, its report."""
        return self.show(get_object_or_404(self.project.imports, pk=import_id))


urlpatterns = [
    path("imports/", ImportList.as_view()),
    path("imports/<int:import_id>/", ImportDetail.as_view()),
]
