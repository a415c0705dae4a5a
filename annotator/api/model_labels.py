from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.services import model_labels


class PrecisionSerializer(serializers.Serializer):
    percent = serializers.ChoiceField(model_labels.PRECISIONS)


class CoverageSerializer(PrecisionSerializer):
    covers = serializers.IntegerField(help_text="About how many it would label.")


class RestSerializer(serializers.Serializer):
    rest = serializers.IntegerField(help_text="Passages that nobody has answered.")
    labelled = serializers.IntegerField(help_text="Passages that the model labelled.")
    reserved_answers = serializers.IntegerField()
    offers = CoverageSerializer(many=True)


class Rest(ProjectEndpoint):
    serializer_class = RestSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """How much of the rest the model could label, at each precision."""
        return self.show(model_labels.standing_of(self.project))

    @extend_schema(request=PrecisionSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Let it label them, in place of any labels that it gave before."""
        body = self.validated(PrecisionSerializer)
        job = model_labels.label_the_rest(self.project, **body, user=self.user)
        return Response(JobSerializer(job).data, status=202)

    def delete(self, request: Request, project_id: int) -> Response:
        """Withdraw all of the model's labels."""
        model_labels.withdraw(self.project, user=self.user)
        return Response(status=204)
