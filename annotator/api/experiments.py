"""What the endpoints of a comparison and a pretraining share."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Experiment
from annotator.services import experiments


class ExperimentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()

    def get_state(self, experiment: Experiment) -> str:
        """queued, running, done, failed or cancelled."""
        return experiments.state_of(experiment)

    def get_error(self, experiment: Experiment) -> str:
        job = experiments.job_of(experiment)
        return job.error if job else ""


class ExperimentEndpoint(ProjectEndpoint):
    """Serves the project's newest."""

    model: type[Experiment]

    @property
    def experiment(self) -> Any:
        rows = self.model._default_manager.filter(project=self.project)
        return experiments.newest(rows)


class Cancel(ExperimentEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, project_id: int) -> Response:
        """Stop it within seconds. What it has done is kept."""
        experiments.cancel(experiment := self.experiment)
        return self.show(experiment)


class Resume(ExperimentEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, project_id: int) -> Response:
        """Go on from where it was cancelled, or failed."""
        experiments.resume(experiment := self.experiment)
        return self.show(experiment)
