from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Job, Role
from annotator.services.jobs import request_job, retry_job
from annotator.services.status import progress_of, status_of


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "step", "done", "total", "error"]


class StatusSerializer(serializers.Serializer):
    labelled = serializers.IntegerField(help_text="Passages with a final label.")
    total = serializers.IntegerField()
    model = serializers.IntegerField(allow_null=True, help_text="Its number.")
    model_note = serializers.CharField()
    jobs = JobSerializer(many=True, help_text="Those waiting, running or failed.")
    worker_missing = serializers.BooleanField()


class ProjectStatus(ProjectEndpoint):
    serializer_class = StatusSerializer
    needs_to_read = Role.ANNOTATOR

    def get(self, request: Request, project_id: int) -> Response:
        """Progress, the model in use, and what the workers are doing."""
        status = status_of(self.project)
        model = {"model": status.version.number if status.version else None}
        return self.show(
            vars(status) | vars(progress_of(self.project, self.role)) | model
        )


class Train(ProjectEndpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Ask for a round now, without waiting for the batch to fill."""
        return self.show(request_job(self.project, "round"), status=202)


class JobDetail(ProjectEndpoint):
    serializer_class = JobSerializer

    def get(self, request: Request, project_id: int, job_id: int) -> Response:
        """One job. It is kept for 30 days after it ends."""
        return self.show(get_object_or_404(self.project.jobs, pk=job_id))


class RetryJob(ProjectEndpoint):
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int, job_id: int) -> Response:
        """Run a failed job again."""
        return self.show(retry_job(self.project, job_id), status=202)
