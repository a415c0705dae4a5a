from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import experiments
from annotator.api.base import ProjectEndpoint
from annotator.models import Pretraining
from annotator.services import pretraining


class PretrainingPlanSerializer(serializers.Serializer):
    from_scratch = serializers.BooleanField(default=False)
    next_sentence = serializers.BooleanField(default=False)
    steps = serializers.IntegerField(
        default=None, allow_null=True, help_text="null: by the amount of text."
    )


class AccuraciesSerializer(serializers.Serializer):
    masked_words = serializers.FloatField()
    next_sentence = serializers.FloatField(allow_null=True)


class PretrainingSerializer(
    experiments.ExperimentSerializer, PretrainingPlanSerializer
):
    steps_done = serializers.SerializerMethodField()
    seconds_left = serializers.SerializerMethodField()
    before = AccuraciesSerializer(allow_null=True, help_text="On held-out text.")
    after = AccuraciesSerializer(allow_null=True)
    encoder = serializers.CharField(help_text="The result, once it is done.")
    original = serializers.CharField(help_text="The encoder that it would replace.")

    def get_steps_done(self, work: Pretraining) -> int:
        return pretraining.steps_taken(work)

    def get_seconds_left(self, work: Pretraining) -> float | None:
        return pretraining.seconds_left(work)


class EncoderChoiceSerializer(serializers.Serializer):
    encoder = serializers.CharField(help_text="A pretraining's encoder or original.")


class PretrainingEndpoint(experiments.ExperimentEndpoint):
    model = Pretraining
    serializer_class = PretrainingSerializer


class NewestPretraining(PretrainingEndpoint):
    def get(self, request: Request, project_id: int) -> Response:
        """The newest pretraining."""
        return self.show(self.experiment)

    @extend_schema(
        request=PretrainingPlanSerializer, responses={202: PretrainingSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Pretrain an encoder on the project's texts, apart from the reserved ones."""
        plan = self.validated(PretrainingPlanSerializer)
        return self.show(
            pretraining.start_pretraining(self.project, **plan), status=202
        )


class CancelPretraining(PretrainingEndpoint, experiments.Cancel):
    pass


class ResumePretraining(PretrainingEndpoint, experiments.Resume):
    pass


class EncoderChoice(ProjectEndpoint):
    serializer_class = EncoderChoiceSerializer

    def put(self, request: Request, project_id: int) -> Response:
        """Use a pretrained encoder, or its original again."""
        body = self.validated(EncoderChoiceSerializer)
        pretraining.switch_encoder(self.project, body["encoder"], by=self.user)
        return self.show(body)
