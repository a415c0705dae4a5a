from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import Endpoint
from annotator.api.jobs import JobSerializer
from annotator.services.archives import require_admin, start_restoring


class ArchiveSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField(required=False, help_text="By default, its old one.")


class RestoringSerializer(serializers.Serializer):
    project = serializers.IntegerField(source="project_id")
    job = JobSerializer(source="*")


class Restore(Endpoint):
    serializer_class = RestoringSerializer

    @extend_schema(request=ArchiveSerializer, responses={202: RestoringSerializer})
    def post(self, request: Request) -> Response:
        """Make a project from an archive. For admins."""
        require_admin(self.user)  # Before the upload is read.
        job = start_restoring(**self.validated(ArchiveSerializer), lead=self.user)
        return self.show(job, status=202)
